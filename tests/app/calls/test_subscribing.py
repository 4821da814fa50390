"""From the catalogue to an answer and its refusal, through the CLI and the client, on the real gateway."""

import json
import shlex

import pytest
from typer.testing import CliRunner

from noria import Client
from noria.cli.main import build
from noria_core.errors import Forbidden, Refusal
from noria_pipelines.market.usage import collect_usage
from tests.listings import add_listing
from tests.people import new_workspace, person
from tests.waiting import eventually


@pytest.fixture
def command(portal_url, monkeypatch):
    """Runs a line as a new member of a workspace."""
    app = build(["market", "subscriptions", "models"])
    monkeypatch.setenv("NORIA_URL", portal_url)

    def runner_for(workspace, role):
        env = {"NORIA_TOKEN": person(workspace, role).token}

        def run(line):
            printed = CliRunner().invoke(app, shlex.split(line), env=env, catch_exceptions=False).stdout
            return json.loads(printed) if "--json" in line else printed

        return run

    return runner_for


def test_a_stranger_asks_calls_up_to_the_quota_and_is_stopped(context, gateway, command):
    add_listing(context, "price", kind="table-regression", versions=(1, 2))
    model, home = f"{context.workspace}.price", new_workspace(context.settings)
    owner, buyer = command(context, "project-admin"), command(home, "consumer")
    owner("market edit price --summary '房价 [b]' --subcategory forecasting")
    owner("market terms price --approval --quota 2 --per-minute 1000")
    limits = {"per_minute": None, "quota": 2, "period": "ever"}
    assert owner("market terms price --per-minute none --period ever --json") == {
        "approval": True,
        "limits": limits,
    }
    assert buyer("market list --search 房价 --json") == []
    owner(f"market share price {home.workspace}")
    assert model in buyer("market list --search 房价 --category tables --order rating")
    assert "forecasting (1)" in buyer("market categories --search 房价")
    assert "房价 [b]" in buyer(f"market show {model}")

    number = buyer(f"subscriptions add {model} --version 1 --message please --json")["id"]
    with pytest.raises(Forbidden, match="waiting for approval"):
        buyer(f"models new-key {model}")
    assert "please" in owner(f"subscriptions show {number}")
    owner(f"subscriptions reject {number}")
    assert model not in buyer("subscriptions list --state pending")
    owner(f"subscriptions approve {number} --message welcome")
    first, second = (buyer(f"models new-key {model} --name {name} --json") for name in "ab")

    def status(key, **version):
        return gateway.predict(model, key=key["api_key"], **version).status_code

    assert gateway.predict(model, key=first["api_key"]).json()["version"] == 1
    assert [status(first, version=2), status(second), status(second), status(first)] == [403, 200, 429, 429]

    buyer(f"subscriptions cancel {number} --yes")
    assert status(first) == 401
    buyer(f"subscriptions add {model}")
    owner(f"subscriptions approve {number}")
    third = buyer(f"models new-key {model} --json")
    assert status(third) == 429
    with pytest.raises(Refusal, match='"quota" is wrong'):
        owner(f"subscriptions limit {number} --quota lots")
    assert owner(f"subscriptions limit {number} --quota 10 --json")["limits"] == limits | {"quota": 10}
    assert gateway.predict(model, key=third["api_key"]).json()["version"] == 2

    def used():
        collect_usage(context.settings, {})
        return owner("subscriptions list price --received --json")[0]["used"]

    eventually(lambda: used() == 3, limit_s=60)
    assert not owner(f"subscriptions limit {number} --reset --json")["own_limits"]
    owner(f"subscriptions end {number}")
    assert status(third) == 401


def test_revoking_a_key_and_narrowing_a_listing_stop_calls_at_once(context, gateway, portal_url):
    add_listing(context)
    model = f"{context.workspace}.churn"
    owner = Client(portal_url, person(context, "project-admin").token)
    buyer = Client(portal_url, person(new_workspace(context.settings), "consumer").token)
    owner.market.share("churn", public=True)
    keys = [buyer.models.new_key(model), buyer.models.new_key(model), owner.models.new_key("churn")]

    def statuses():
        return [gateway.predict(model, key=key["api_key"]).status_code for key in keys]

    assert statuses() == [200, 200, 200]
    buyer.models.revoke_key(model, keys[0]["id"])
    assert statuses() == [401, 200, 200]
    owner.market.share("churn")
    assert statuses() == [401, 401, 200]
    assert [key["active"] for key in owner.models.keys("churn")] == [True, False]


def test_changing_one_term_or_limit_leaves_the_others(context, portal_url):
    add_listing(context, approval=True, limits={"per_minute": 60, "period": "day"})
    owner, buyer = (Client(portal_url, person(context, role).token) for role in ("developer", "consumer"))
    number = buyer.subscriptions.add("churn")["id"]
    limits = {"per_minute": 60, "quota": 5, "period": "day"}
    assert owner.market.change_terms("churn", quota=5)["terms"] == {"approval": True, "limits": limits}
    changed = owner.subscriptions.change_limits(number, quota=None)
    assert (changed["state"], changed["limits"]) == ("pending", limits | {"quota": None})
    with pytest.raises(Refusal, match="qouta"):
        owner.market.change_terms("churn", qouta=1)
