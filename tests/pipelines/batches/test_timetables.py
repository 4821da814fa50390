from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest

from noria_core.accounts.identity import identify
from noria_core.database.tables import Batch
from noria_core.errors import Refusal
from noria_pipelines.accounts.members import remove_member
from noria_pipelines.batches import firing, ledger, timetables, watching
from noria_pipelines.batches.records import NewTimetable
from noria_pipelines.batches.roster import read_roster
from tests.people import person


@pytest.fixture
def new(listing, inbox):
    (inbox / "a.csv").write_text("a\n1\n")
    return lambda **more: NewTimetable.checked({"model": "churn", "file": "a.csv", "cron": "@daily"} | more)


def test_airflow_is_told_the_times_and_none_while_it_is_paused(context, new):
    made = timetables.create_timetable(context, new(cron=" 30  6 * * MON-FRI", timezone="Asia/Shanghai"))
    local = made.next_at.astimezone(ZoneInfo("Asia/Shanghai"))
    assert (local.time(), local.weekday() < 5) == (time(6, 30), True)
    assert [(one.cron, one.timezone) for one in read_roster(context.folder)] == [
        ("30 6 * * mon-fri", "Asia/Shanghai")
    ]
    assert timetables.pause_timetable(context, made.id).next_at is None
    assert read_roster(context.folder)[0].since is None
    with pytest.raises(firing.Passed, match="paused"):
        firing.due_batch(context, made.id, "late")
    resumed = datetime.now(UTC)
    timetables.resume_timetable(context, made.id)
    assert read_roster(context.folder)[0].since >= resumed
    timetables.delete_timetable(context, made.id)
    assert not read_roster(context.folder)


@pytest.mark.parametrize(
    "cron", ["daily", "* * * * * *", "61 * * * *", "0 0 30 2 *", "r * * * *", "h * * * *", ""]
)
def test_times_that_never_come_are_refused(cron):
    with pytest.raises(Refusal, match='"cron" is wrong'):
        NewTimetable.checked({"model": "churn", "cron": cron})


def test_a_time_starts_one_batch_and_none_while_the_last_one_runs(context, new):
    number = timetables.create_timetable(context, new()).id
    assert firing.due_batch(context, number, "one").id == firing.due_batch(context, number, "one").id
    with pytest.raises(firing.Passed, match="has not ended"):
        firing.due_batch(context, number, "two")


def test_old_results_go_and_failures_do_not_push_out_the_good_ones(context, new, inbox):
    number = timetables.create_timetable(context, new(retain=1)).id
    for occasion in "abc":
        good = ledger.end(context, firing.due_batch(context, number, occasion), "succeeded")
    (inbox / "a.csv").unlink()
    for occasion in "def":
        bad = firing.due_batch(context, number, occasion)
    assert [one.id for one in context.all(context.select(Batch).order_by(Batch.id))] == [
        good.id,
        bad.id - 1,
        bad.id,
    ]
    assert 'no "a.csv" in the inbox' in watching.describe_batch(context, bad.id).failure.message


def test_a_timetable_acts_as_its_maker_for_as_long_as_they_may(portal, context, new):
    maker = person(context, "developer")
    number = timetables.create_timetable(identify(context.settings, maker.token).enter("default"), new()).id
    assert (
        ledger.end(context, firing.due_batch(context, number, "one"), "succeeded").created_by
        == maker.username
    )
    remove_member(context, maker.username)
    with pytest.raises(Refusal, match="may no longer start batches"):
        firing.fire(context, number, "two")
