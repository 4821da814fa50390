"""A loop's cycles, under any order of its causes, people's moves and the chore's passes.

Airflow and MLflow do not run, so the ends of a cycle's training and rollout are written as they are left.
The log is empty, so nothing is gathered and no cycle waits for labels.
"""

from itertools import pairwise

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from sqlalchemy import select

from noria_core.database.base import now
from noria_core.database.tables import Cycle, Decision, Rollout, Training
from noria_pipelines.loop import control, waking
from noria_pipelines.loop.turning import MOST_FAILURES, turn_loops
from noria_pipelines.models.removal import delete_training
from noria_pipelines.runs.publish import publish
from noria_pipelines.runs.records import Verdict
from tests.attempts import DONE, REFUSED, attempt
from tests.histories import play

FOLLOWS = {
    None: {"asking", "gathering"},
    "asking": {"gathering", "stopped"},
    "gathering": {"training", "skipped", "stopped"},
    "training": {"rolling-out", "not-promoted", "stopped", "failed"},
    "rolling-out": {"promoted", "not-promoted", "rolled-back", "stopped"},
}
# What a cycle makes of each end of its training, and of its rollout.
TRAINED = {"passed": "rolling-out", "worse": "not-promoted", "failed": "failed", "stopped": "stopped"}
TRAINED |= {"deleted": "stopped"}
ROLLED = {"done": "promoted", "rolled-back": "rolled-back", "rejected": "not-promoted", "ended": "stopped"}
MODES = st.sampled_from(["automatic", "ask", "off"])
PASSES = st.integers(0, 2)


class Cycling(RuleBasedStateMachine):
    """It keeps the loop's settings, whether it has a cause, and each cycle's first ending."""

    def __init__(self, scene, seen):
        super().__init__()
        self.scene, self.context, self.seen = scene, scene.context, seen
        self.mode, self.rests, self.woken = "ask", False, False
        self.endings, self.deleted = {}, 0

    @property
    def last(self):
        with self.context.reading() as session:
            return session.execute(select(Cycle.__table__).order_by(Cycle.id.desc())).first()

    @property
    def state(self):
        """Of the cycle under way."""
        return last.state if (last := self.last) and not last.ended_at else None

    @initialize(mode=MODES, rests=st.booleans(), how=st.sampled_from([*ROLLED, *TRAINED, None]))
    def begin(self, mode, rests, how):
        """Hypothesis leaves out most rules in some histories, so each begins with a cycle under way."""
        self.start(passes=1)
        self.set_mode(mode, rests)
        if how:
            self.end_the_training("passed" if how in ROLLED else how)
        if how in ROLLED:
            self.end_the_rollout(how)
        self.wake(passes=1)

    @rule(mode=MODES, rests=st.booleans())
    def set_mode(self, mode, rests):
        before = self.state
        self.scene.set(mode=mode, cool_down_hours=int(rests))
        self.mode, self.rests, self.woken = mode, rests, self.woken and mode != "off"
        answered = {"off": None, "ask": "asking", "automatic": "gathering"}
        assert self.state == (answered[mode] if before == "asking" else before)

    @rule(passes=PASSES)
    def wake(self, passes):
        self.woken = waking.wake(self.context, self.scene.id, "timetable")
        assert self.woken == (self.mode != "off")
        self.turn(passes)

    @rule(passes=PASSES)
    def start(self, passes):
        before = self.state
        is_allowed = before == "asking" or (before is None and self.mode != "off")
        assert attempt(control.start_cycle, self.context, "churn") == (DONE if is_allowed else REFUSED)
        assert self.state == ("gathering" if is_allowed else before)
        self.woken &= not (is_allowed and before is None)
        self.turn(passes)

    @rule()
    def stop(self):
        is_allowed = self.state not in (None, "rolling-out")
        assert attempt(control.stop_cycle, self.context, "churn") == (DONE if is_allowed else REFUSED)
        assert not is_allowed or self.last.state == "stopped"

    @rule(passes=st.integers(1, 3))
    def turn(self, passes):
        for _ in range(passes):
            before, last = self.state, self.last
            turn_loops(self.context.settings)
            is_due = before is None and self.woken and not (self.rests and last)
            assert ((last and last.id) != (self.last and self.last.id)) == is_due
            if is_due:
                assert self.state == {"ask": "asking", "automatic": "gathering"}[self.mode]
                self.woken = False
            assert before not in ("asking", "rolling-out") or self.state == before

    @precondition(lambda self: self.state == "training")
    @rule(how=st.sampled_from(list(TRAINED)))
    def end_the_training(self, how):
        self._leave(self.context.get(Training, self.last.training_id), how)
        self._catch_up()
        assert self.last.state == TRAINED[how]

    @precondition(lambda self: self.state == "rolling-out")
    @rule(how=st.sampled_from(list(ROLLED)))
    def end_the_rollout(self, how):
        rollout = self.context.first(self.context.select(Rollout).filter_by(ended_at=None))
        # It is not over until the traffic and the alias are settled.
        self.context.update(rollout, state=how)
        self.turn(1)
        self.context.update(rollout, ended_at=now())
        self._catch_up()
        assert self.last.state == ROLLED[how]

    @invariant()
    def each_goes_through_its_states_in_order_and_ends_once_before_the_next_begins(self):
        rows = self.context.all(self.context.select(Cycle).order_by(Cycle.id))
        decisions = self.context.all(self.context.select(Decision).filter_by(kind="loop").order_by("id"))
        assert all(row.ended_at for row in rows[:-1])
        for row in rows:
            path = [one.outcome for one in decisions if one.evidence["cycle"] == row.id]
            self.seen.update(path)
            assert all(later in FOLLOWS.get(earlier, ()) for earlier, later in pairwise([None, *path]))
            assert (row.state, bool(row.ended_at)) == (path[-1], row.state not in FOLLOWS)
            if row.ended_at or row.id in self.endings:
                ending = row.state, row.reason, row.ended_at
                assert self.endings.setdefault(row.id, ending) == ending
        made = self.context.all(self.context.select(Training).where(Training.dag_run_id != "churn"))
        assert len(made) + self.deleted == [one.outcome for one in decisions].count("training")

    def teardown(self):
        """With Airflow away for good, a cycle that waits for nobody comes to an end."""
        for _ in range(MOST_FAILURES + 1):
            if self.state in ("gathering", "training"):
                self._catch_up()
        assert self.state not in ("gathering", "training")

    def _catch_up(self):
        """A pass, at the time of the next try."""
        self.context.update(self.context.get(Cycle, self.last.id), retry_at=None)
        turn_loops(self.context.settings)

    def _leave(self, training, how):
        if how == "deleted":
            delete_training(self.context, str(training.id))
            self.deleted += 1
        elif how in ("failed", "stopped"):
            self.context.update(training, **{"stopped": True} if how == "stopped" else {"state": how})
        else:
            passed = how == "passed"
            verdict = Verdict(promoted=passed, held=passed, rival=1, reason="Judged.").model_dump()
            self.context.update(training, state="trained", model_version=training.id, verdict=verdict)
            assert publish(self.context, training.id) == passed


def test_a_scene_has_one_cycle_at_a_time_and_each_ends_as_its_version_did(context, scene, caplog):
    scene.set(mode="ask", on=[], cron="@daily", cool_down_hours=0)
    seen = set()
    play(context, lambda: Cycling(scene, seen), histories=10, steps=7)
    assert seen >= {"gathering", "training", "rolling-out"}
    # The chore outlasts any error, and only logs it.
    assert [record.message for record in caplog.records if record.exc_info] == []
