"""Steering how a model is served, through the client, the commands and the pages, with the real gateway."""

import json
import socket
from collections import Counter

import pytest
from typer.testing import CliRunner

from noria import Client
from noria.cli import serving as commands
from noria_core.database.tables import AuditEntry, Listing
from noria_core.errors import Conflict, NoriaError, NotFound, Refusal
from noria_core.gateway.snapshot import read_snapshot
from noria_core.secrets import load_secrets
from noria_core.settings import Service
from tests.app.portal.test_scheduler_pages import HOSTILE, done, words
from tests.gateways import gateway_of
from tests.listings import add_listing
from tests.people import new_workspace, person
from tests.waiting import eventually

TAB = "/w/default/services/price/serving"


@pytest.fixture
def client(context, portal_url):
    add_listing(context, "price", versions=(1, 2, 3), kind="table-regression", name=HOSTILE, live_version=1)
    return Client(portal_url, load_secrets(context.settings.paths).api_token, "default", progress=False)


@pytest.fixture
def command(client, monkeypatch):
    """Runs in this process, to spare the time that a new one takes to start."""
    monkeypatch.setattr(commands, "connect", lambda: client)
    return lambda *words: CliRunner().invoke(commands.group, words, catch_exceptions=False).output


@pytest.fixture
def gateway(context):
    with gateway_of(context) as running:
        yield running


def test_a_version_goes_from_shadow_to_canary_to_live_and_back_and_a_broken_one_changes_nothing(
    context, portal, client, command, gateway
):
    key = client.models.new_key("price")["api_key"]
    browser = portal.signed_in(person(context, "developer"))

    def answering(version=None, times=1):
        answers = (gateway.predict("price", version=version, key=key) for _ in range(times))
        return Counter(one.json()["version"] if one.is_success else one.status_code for one in answers)

    (context.settings.paths.root / folder_of(context, 3) / "trees.txt").write_text("cut short")
    for change in (
        ("canary", "price", "3", "--percent", "5"),
        ("shadow", "price", "3"),
        ("alias", "price", "x", "3"),
    ):
        with pytest.raises(Conflict, match='Nothing was changed, because version 3 of "price" does not load'):
            command(*change)
    assert context.first(context.select(Listing)).traffic == {}
    assert 'Version 3 of "price" did not load' in command("status")

    other = new_workspace(context.settings)
    add_listing(other, "theirs")
    seen = portal.calling(person(other, "developer").token).get(
        f"/api/v1/workspaces/{other.workspace}/serving"
    )
    assert "price" not in seen.text
    assert [one["code"] for one in seen.json()["models"]["items"]] == ["theirs"]
    assert {one["code"] for one in client.serving.overview()["models"]} == {"price", "theirs"}

    client.serving.withdraw("price", 3)
    done(browser, f"{TAB}/shadow", version=2)
    assert answering() == {1: 1}
    eventually(lambda: client.serving.status("price")["shadow"]["rows"], every=0.05)
    assert "version 2 agreed on 0 of 1 rows (0.0%)" in command("status", "price")
    assert "Agreement 0.0% Rows compared 1" in words(browser.get(TAB))

    done(browser, f"{TAB}/canaries", version=2, percent=50)
    done(browser, f"{TAB}/aliases", version=1, alias="stable")
    assert (set(answering(times=40)), answering("stable"), answering(3)) == ({1, 2}, {1: 1}, {404: 1})
    assert "Warm v1 · 50% v2 · 50%" in words(browser.get("/w/default/serving?tier=warm"))
    assert [one["code"] for one in client.serving.overview("PRI", tier="warm")["models"]] == ["price"]

    live = json.loads(command("promote", "price", "--json"))
    assert (live["version"], live["traffic"]["canary"], answering(times=5)) == (2, {}, {2: 5})
    client.models.roll_back("price")
    assert answering() == {1: 1}

    command("unload", "price")
    assert (answering(), client.serving.status("price")["tier"]) == ({503: 1}, "cold")
    assert json.loads(command("load", "price", "--json"))["tier"] == "warm"
    command("lanes", "price", "--pin", "1")
    client.clusters.set_quota("inference", "default", most_cpus=0.5)
    (problem,) = client.serving.status("price")["problems"]
    assert problem.startswith('"price" cannot have a lane of its own')
    assert "may use 0.5 at most" in problem
    actions = [entry.action for entry in context.all(context.select(AuditEntry).order_by(AuditEntry.id))]
    assert [action.removeprefix("serving.") for action in actions if action.startswith("serving.")] == [
        *("version-withdrawn", "shadow-set", "canary-set", "alias-set", "placed", "placed", "placed")
    ]


def folder_of(context, number):
    return next(route.versions[number] for route in read_snapshot(context.settings.paths).routes)


def test_with_the_gateway_down_the_pages_open_and_only_what_needs_no_trial_holds(
    farm, portal, client, command
):
    context, browser = farm.context, portal.signed_in(person(farm.context, "developer"))
    traffic = {"canary": {"2": 10}, "shadow": 3, "aliases": {"next": 2}}
    context.update(context.first(context.select(Listing)), traffic=traffic)
    for page in (browser.get(TAB), browser.get("/w/default/serving")):
        assert "The gateway does not answer" in words(page)
        assert "<script>alert" not in page.text
    assert "v2 10%, v1 90%, v3 shadow" in command("status")

    for change in (("canary", "price", "2", "--percent", "50"), ("load", "price")):
        with pytest.raises(NoriaError, match=r"Nothing was changed, because version \d could not be tried"):
            command(*change)
    (route,) = read_snapshot(context.settings.paths).routes
    assert (route.traffic.canary, route.placement.loading) == ({2: 10}, "on-demand")

    for path in ("canaries/2/end", "shadow/end", "aliases/next/remove", "versions/2/withdraw"):
        done(browser, f"{TAB}/{path}")
    command("lanes", "price", "--pin", "3", "--no-gpu")
    done(browser, f"{TAB}/loading", loading="unloaded", start="22:00", end="06:00", days_0=["fri", "sat"])
    (route,) = read_snapshot(context.settings.paths).routes
    assert (route.traffic.model_dump(exclude_defaults=True), set(route.versions)) == ({}, {1, 3})
    plan = route.placement
    assert (plan.fewest_lanes, plan.most_lanes, plan.gpu, plan.timetable[0].days) == (
        3,
        3,
        False,
        ("fri", "sat"),
    )

    refusals = [
        (Conflict, "is the live one", "canary price 1 --percent 5"),
        (Conflict, "is live, a canary", "withdraw price 1"),
        (NotFound, "no such version", "serve price 9"),
        (NotFound, "not a canary", "canary price 3 --end"),
        (NotFound, "has no shadow", "shadow price --end"),
        (NotFound, 'no cluster "edge"', "lanes price --cluster edge"),
        (Refusal, "Give either --percent or --end", "canary price 3"),
        (Refusal, "takes a number", "canary price 3 --percent nan"),
        (Refusal, "percent", "canary price 3 --percent 101"),
        (Refusal, "are built in", "alias price live 3"),
        (Refusal, "begins with a letter", "alias price 7 3"),
        (Refusal, "Name the version", "promote price"),
        (Refusal, "asks for 3 lanes, and allows 1", "lanes price --most 1"),
        (Refusal, "cores: 999 asked", "lanes price --cpus 999"),
        (Refusal, "does not give hours", "timetable price weekdays"),
        (Refusal, "name a time zone", "timetable price 8:00-9:00 --timezone Mars"),
    ]
    for kind, message, line in refusals:
        with pytest.raises(kind, match=message):
            command(*line.split())
    assert read_snapshot(context.settings.paths).routes == (route,)


def test_a_gateway_that_hangs_counts_as_down(context, client, monkeypatch):
    monkeypatch.setattr("noria_pipelines.market.gateway._STATUS_S", 0.1)
    monkeypatch.setattr("noria_pipelines.market.gateway._REFRESH_S", 0.1)
    with socket.create_server(("127.0.0.1", context.settings.port_of(Service.GATEWAY))):
        assert not client.serving.overview()["gateway_up"]
        assert not client.serving.place("price", loading="unloaded")["gateway_up"]
