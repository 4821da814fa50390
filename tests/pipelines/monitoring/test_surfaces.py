import json

import pytest
from typer.testing import CliRunner

from noria import Client
from noria.cli.monitoring import group
from noria_core.database.tables import AuditEntry, Scene
from noria_core.errors import Refusal
from noria_core.gateway.log.records import OFF
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.market.gateway import logging_of
from noria_pipelines.monitoring import roster
from noria_pipelines.predictions.switch import set_logging
from tests.logged import log_truths
from tests.monitored import call, look, members
from tests.people import person
from tests.serving.models import AGE, PLAN

PAGE = "/w/default/scenes/churn/monitor"


def test_the_page_shows_findings_as_text_and_masks_a_column_that_becomes_sensitive(portal, context, scene):
    browser = portal.signed_in(person(context, "developer"))
    assert "No window is judged yet" in browser.get(PAGE).text
    labels = call(context, scene, members(200, 1, plans=["<b>secret</b>"]))
    log_truths(context, scene.id, dict.fromkeys(labels, "other"))
    look(context, scene)
    page = browser.get(PAGE).text
    assert all(text in page for text in ("Window 2 of version 2", "Accuracy drop", "secret"))
    assert "<b>secret" not in page
    assert "Window 1 of version 2" in browser.get(f"{PAGE}?window=1").text
    context.update(get_version(context, "churn").dataset, sensitive=[PLAN])
    answer = portal.owner.get("/api/v1/workspaces/default/scenes/churn/monitor/windows")
    assert (answer.json()["total"], "secret" in answer.text + browser.get(PAGE).text) == (2, False)
    assert "sees no new calls" not in page
    set_logging(context, "churn", OFF)
    assert "sees no new calls" in browser.get(PAGE).text
    assert browser.submit(f"{PAGE}/stop").is_success
    assert browser.submit(PAGE, window=50, ignore=f"{AGE}\n").is_success
    assert f">{AGE}</textarea>" in browser.get(PAGE).text


def test_the_commands_steer_a_monitor_and_never_show_an_address(
    portal_url, context, scene, hook, monkeypatch
):
    def run(*words):
        return CliRunner().invoke(group, words, catch_exceptions=False).stdout

    monkeypatch.setattr("noria.cli.monitoring.connect", lambda: Client(progress=False))
    assert logging_of(context.get(Scene, scene.id)).sample == 1
    started = json.loads(run("start", "churn", "--ignore", PLAN, "--json"))
    assert (started["window"], started["ignore"], roster.read_count(context.folder)) == (100, [PLAN], 1)
    told = run("notify", "churn", hook.url.replace("//", "//me:hunter2@"), "--json")
    audit = [entry.details for entry in context.all(context.select(AuditEntry))]
    assert (json.loads(told)["addresses"], "hunter2" in f"{told}{audit}") == (1, False)
    run("notify", "churn")
    call(context, scene, members(100, 1, ages=(70, 90)))
    look(context, scene)
    assert all(AGE in run(command, "churn") for command in ("show", "windows", "alarms"))
    assert json.loads(run("stop", "churn", "--json"))["alarms"] == []
    assert roster.read_count(context.folder) == 0
    for words, message in {
        ("start", "churn", "--ignore", "joind"): 'Closest: "joined"',
        ("start", "churn", "--window", "5"): "window",
        ("notify", "churn", "nowhere"): "not one Apprise URL",
        ("look", "churn"): "is off",
    }.items():
        with pytest.raises(Refusal, match=message):
            run(*words)
