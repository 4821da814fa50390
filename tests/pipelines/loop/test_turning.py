from datetime import timedelta

import pytest

from noria_core.database.base import now
from noria_core.database.tables import Alarm, Cycle, Loop, Training
from noria_core.errors import Conflict
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.gating.decisions import list_decisions
from noria_pipelines.gating.records import DecisionSearch
from noria_pipelines.loop import control, waking
from noria_pipelines.loop.roster import read_roster
from noria_pipelines.loop.steps import STEPS
from noria_pipelines.loop.turning import MOST_FAILURES
from noria_pipelines.monitoring.monitors import monitor_of
from noria_pipelines.runs.records import Verdict
from noria_pipelines.scenes.removal import delete_scene
from tests.furniture import add_version
from tests.logged import log_calls
from tests.people import person
from tests.pipelines.loop.conftest import members
from tests.samples import saved
from tests.serving.models import ROW


def ended(context, cycle, hours_ago):
    context.update(context.get(Cycle, cycle.id), ended_at=now() - timedelta(hours=hours_ago))


def test_an_alarm_asks_once_and_again_only_after_the_cool_down(context, scene):
    scene.set(mode="ask", on=["accuracy"], cool_down_hours=5)
    assert monitor_of(context, scene.id)
    context.add(Alarm(scene_id=scene.id, version=1, kind="drift", reason="Age has moved."))
    assert scene.turn() is None
    scene.set(on=["drift"])
    first = scene.turn()
    assert (first.state, first.trigger, first.reason) == ("asking", "drift", "Age has moved.")
    assert scene.turn() == first

    control.stop_cycle(context, "churn")
    ended(context, first, hours_ago=4)
    assert scene.turn().id == first.id
    ended(context, first, hours_ago=6)
    assert scene.turn().state == "asking"
    assert scene.set(mode="automatic").cycle.state == "gathering"
    with pytest.raises(Conflict, match="one at a time"):
        control.start_cycle(context, "churn")
    skipped = scene.turn()
    assert (skipped.state, get_version(context, "churn").number) == ("skipped", 1)
    scene.set(cool_down_hours=0)
    assert scene.turn() == skipped
    steps = [one.outcome for one in list_decisions(context, "churn", DecisionSearch()).items]
    assert steps[::-1] == ["asking", "stopped", "asking", "gathering", "skipped"]


def test_a_woken_loop_waits_for_a_training_and_outlasts_a_service_that_is_down(context, scene):
    scene.set(mode="automatic", on=["data"], cron="@daily")
    (entry,) = read_roster(context.folder)
    assert (entry.asset, entry.cron) == ("noria://default/datasets/churn", "@daily")
    own = context.add(
        Training(scene_id=scene.id, dag_run_id="own", created_by="x", request={}, state="training")
    )
    log_calls(context, scene.id, [ROW], ["NA"], ["007"])
    assert waking.wake(context, scene.id, "timetable")
    assert scene.turn() is None
    context.update(own, state="failed")
    assert [(one.trigger, one.state) for one in (scene.turn(), scene.turn())][-1] == ("timetable", "training")
    # Its own version is not announced.
    loop, latest = context.first(context.select(Loop)), get_version(context, "churn")
    assert waking.newest_outside(context, latest.dataset_id) == loop.announced < latest.id

    for _ in range(MOST_FAILURES - 1):
        cycle = scene.turn()
        assert (cycle.state, scene.turn()) == ("training", cycle)
        context.update(context.get(Cycle, cycle.id), retry_at=now())
    assert (scene.turn().state, "Airflow does not answer" in cycle.reason) == ("failed", True)

    delete_scene(context, "churn")
    assert (read_roster(context.folder), context.all(context.select(Cycle))) == ([], [])


def test_new_data_starts_a_cycle_unless_a_version_has_learned_from_it(context, scene, tmp_path):
    scene.set(mode="ask", on=["data"], cool_down_hours=0)
    waking.wake(context, scene.id, "data")
    assert (scene.turn(), control.describe_loop(context, "churn").woken_by) == (None, None)
    add_version(context, saved(members(45)[40:], tmp_path / "b.csv"))
    waking.wake(context, scene.id, "data")
    assert scene.turn().trigger == "data"


def test_a_cycle_ends_with_the_gate_if_its_version_has_no_rollout(context, scene):
    for number, promoted, end in ((2, False, "not-promoted"), (3, True, "promoted")):
        training = context.get(Training, scene.gather(labels=0).training)
        verdict = Verdict(
            promoted=promoted, rival=1, metric="log_loss", loss=1, rival_loss=1, reason="Judged."
        )
        context.update(training, state="trained", model_version=number, verdict=verdict.model_dump())
        scene.turn()
        assert ((cycle := scene.turn()).state, cycle.version) == (end, number)


def test_a_step_that_works_again_forgets_its_failures(context, scene, monkeypatch):
    scene.set(mode="ask", on=[])
    cycle, errors = control.start_cycle(context, "churn"), [KeyError("cell")]

    def step(*_):
        if errors:
            raise errors.pop()

    monkeypatch.setitem(STEPS, cycle.state, step)
    assert "tried again. A step failed with KeyError" in scene.turn().reason
    row = context.update(context.get(Cycle, cycle.id), retry_at=now())
    assert (row.failures, scene.turn(), context.get(Cycle, cycle.id).failures) == (1, cycle, 0)


def test_the_api_changes_only_what_is_named_and_the_page_all(context, scene, portal):
    url = "/api/v1/workspaces/default/scenes/churn/loop"
    assert portal.owner.post(f"{url}/start").status_code == 409
    assert "never comes" in portal.owner.patch(url, json={"cron": "0 0 30 2 *"}).text
    portal.owner.patch(url, json={"mode": "ask", "cron": "0 3 * * 1", "labels": 7})
    settings = portal.owner.patch(url, json={"cron": None}).json()["settings"]
    assert (settings["mode"], settings["cron"], settings["labels"]) == ("ask", None, 7)

    context.add(Alarm(scene_id=scene.id, version=1, kind="drift", reason="<b>Age</b> has moved."))
    scene.turn()
    browser, page = portal.signed_in(person(context, "developer")), "/w/default/scenes/churn/loop"
    assert "&lt;b&gt;Age&lt;/b&gt; has moved." in browser.get(page).text
    browser.submit(page, mode="off", on=["data"])
    loop = portal.owner.get(url).json()
    assert (loop["settings"]["labels"], loop["cycle"]["state"], loop["url"]) == (100, "stopped", None)
