"""The DAG's steps and its job, without Airflow."""

import json
from dataclasses import replace

from noria_components.drift.records import Findings
from noria_core.accounts.identity import owner
from noria_core.database.tables import Window
from noria_core.jobs.queue import lead_shard
from noria_core.paging import Paging
from noria_pipelines.datasets import contracts
from noria_pipelines.market.listings import listing_of, live_folder
from noria_pipelines.monitoring import job, monitors, roster, steps
from noria_pipelines.monitoring.alarms import open_alarms
from noria_pipelines.monitoring.alerts import alert
from noria_pipelines.monitoring.records import Addresses, Watch
from noria_pipelines.predictions.switch import clear_log
from noria_pipelines.predictions.truths import Sender, withdraw_truths
from noria_pipelines.scenes.removal import delete_scene
from tests.embedded import beep
from tests.file_models import add_file_model
from tests.furniture import add_dataset, zipped
from tests.logged import log_calls, log_refusals, log_truths
from tests.monitored import add_trainings, call, look, members
from tests.people import person
from tests.serving.models import AGE, PLAN, ROW


def windows(context, name="churn"):
    assert monitors.describe_monitor(context, name).failure is None
    return monitors.list_windows(context, name, Paging()).items[::-1]


def kinds(context, scene):
    look(context, scene)
    assert monitors.describe_monitor(context, scene.code).failure is None
    return [alarm.kind for alarm in open_alarms(context, scene.id)]


def test_a_slot_is_asked_for_only_when_a_window_of_the_live_version_is_full(context, scene):
    call(context, scene, members(99, 1))
    call(context, scene, members(100, 2), version=1)
    assert steps.prepare(context) is None
    call(context, scene, members(150, 3))
    lost, request = steps.prepare(context), steps.prepare(context, "churn")
    assert not lead_shard(context, lost.key).inputs.exists()
    assert "did not finish" in monitors.describe_monitor(context, "churn").failure
    job.work(lead_shard(context, request.key))
    for _ in range(2):
        steps.collect(context, request.key)
    assert [(one.version, one.number, one.rows) for one in windows(context)] == [(2, 1, 100), (2, 2, 100)]
    assert (steps.prepare(context), open_alarms(context, scene.id)) == (None, [])
    assert (delete_scene(context, "churn"), context.all(context.select(Window))) == (None, [])
    assert roster.read_count(context.folder) == 0


def test_an_episode_has_one_alert_which_is_sent_until_it_is_taken(context, scene, hook):
    monitors.set_addresses(owner(context.settings), "default", "churn", Addresses(urls=[hook.url]))
    for hook.status, seed in ((500, 1), (200, 2), (200, 3)):
        call(context, scene, members(100, seed, ages=(70, 90)))
        assert kinds(context, scene) == ["drift"]
    (sent,) = hook.took
    assert sent["title"] == "churn, version 2: its traffic has drifted"
    assert (AGE in sent["message"], sent["message"].endswith("/scenes/churn/monitor")) == (True, True)
    call(context, scene, members(200, 4))
    assert kinds(context, scene) == ["drift"]
    call(context, scene, members(100, 5))
    assert kinds(context, scene) == []
    call(context, scene, members(100, 6, ages=(70, 90)))
    assert (kinds(context, scene), len(hook.took)) == (["drift"], 2)
    context.update(listing_of(context, scene.id), live_version=1)
    assert (open_alarms(context, scene.id), kinds(context, scene)) == ([], [])
    assert all(alarm.ended_at for alarm in monitors.list_alarms(context, "churn", Paging()).items)


def test_an_address_with_an_email_reaches_whoever_made_the_scene(portal, context, scene, hook):
    maker = person(context, "developer", email="maker@example.org")
    context = replace(
        context, settings=context.settings.model_copy(update={"notify_urls": [hook.url + "/{email}"]})
    )
    assert (alert(context, scene, "a", "b"), hook.took) == (True, [])
    alert(context, context.update(scene, created_by=maker.username), "a", "b")
    assert [one["path"].replace("%40", "@") for one in hook.took] == ["/maker@example.org"]


def test_late_truth_updates_earlier_windows_and_sparse_truth_is_pooled(context, scene):
    labels = list(call(context, scene, members(400, 1)).items())
    assert kinds(context, scene) == []
    log_truths(context, scene.id, dict(labels[:100]) | {one: "other" for one, _ in labels[:10]})
    assert kinds(context, scene) == []
    assert [one.accuracy and one.accuracy.value for one in windows(context)] == [0.9, None, None, None]
    log_truths(context, scene.id, {one: "other" for one, _ in labels[100::5]})
    assert kinds(context, scene) == ["accuracy"]
    assert [one.accuracy.dropped for one in windows(context)] == [False, True, True, True]
    assert (
        open_alarms(context, scene.id)[0].reason == "Window 4 has accuracy 0, against 0.9 on the test rows."
    )
    withdraw_truths(context, "churn", Sender(sender=context.actor))
    assert kinds(context, scene) == []
    log_truths(context, scene.id, {one: "other" for one, _ in labels[:100]})
    assert kinds(context, scene) == ["accuracy"]
    clear_log(context, "churn")
    assert kinds(context, scene) == ["accuracy"]


def test_rows_that_bring_the_target_fill_no_window_and_improve_no_score(context, scene):
    labels = call(context, scene, members(50, 1))
    log_calls(context, scene.id, [ROW | {"y": "NA"}] * 70, ["NA"] * 70, ["NA"] * 70, version=2)
    log_truths(context, scene.id, dict.fromkeys(labels | call(context, scene, members(50, 2)), "other"))
    look(context, scene)
    assert [(one.rows, one.accuracy.errors.rows, one.accuracy.value) for one in windows(context)] == [
        (100, 100, 0)
    ]


def test_only_a_critical_rule_is_an_alarm_and_later_dates_break_none(context, scene):
    contracts.read_validation(context, "churn")
    suite = json.loads(contracts.read_contract(context, "churn"))
    suite["expectations"].append(
        {"type": "expect_column_values_to_be_between", "kwargs": {"column": AGE, "max_value": 120}}
    )
    contracts.replace_contract(context, "churn", json.dumps(suite))
    frame = members(200, 1, ages=(1, 89), year=2031)
    frame.loc[:2, PLAN], frame.loc[150, AGE] = "new", 999
    call(context, scene, frame)
    assert kinds(context, scene) == ["contract"]
    first, second = (one.findings for one in windows(context))
    assert [(one.columns, one.rows, one.critical) for one in first.violations] == [((PLAN,), 3, False)]
    assert first.unseen == {PLAN: 3}
    assert [(one.columns, one.rows) for one in second.violations if one.critical] == [((AGE,), 1)]
    assert "120" not in Findings.masked(second, [AGE]).violations[-1].rule


def test_refused_calls_raise_an_alarm_without_any_window(context, scene):
    log_refusals(context, scene.id, AGE, 19)
    assert kinds(context, scene) == []
    log_refusals(context, scene.id, AGE, 1)
    assert kinds(context, scene) == ["refusals"]
    assert AGE in open_alarms(context, scene.id)[0].reason
    for calls, expected in ((300, ["refusals"]), (100, [])):
        call(context, scene, members(calls), version=1)
        assert kinds(context, scene) == expected


def test_sounds_are_embedded_and_a_scene_that_fails_holds_up_no_other(context, scene, tmp_path):
    listing = add_file_model(context, "pitches")
    files = {f"{'ab'[seed % 2]}/{seed}.wav": beep("low", seed) for seed in range(150)}
    add_dataset(context, zipped(tmp_path / "beeps.zip", files), "beeps", target=None)
    add_trainings(context, listing, "beeps", None)
    monitors.start_monitor(context, "pitches", Watch(window=60))
    rows = [{"file": tmp_path / f"{seed}.wav"} for seed in range(60)]
    for seed, row in enumerate(rows):
        row["file"].write_bytes(beep("high", seed))
    call(context, scene, members(100))
    (live_folder(context, listing_of(context, scene.id)) / "trees.txt").unlink()
    for _ in range(2):
        log_calls(context, listing.scene_id, rows, ["high"] * 60)
        job.work(lead_shard(context, key := steps.prepare(context).key))
        steps.collect(context, key)
    assert [
        ("file", "embedding") in {(s.name, s.aspect) for s in one.findings.drifted}
        for one in windows(context, "pitches")
    ] == [True, True]
    assert "job failed" in monitors.describe_monitor(context, "churn").failure
