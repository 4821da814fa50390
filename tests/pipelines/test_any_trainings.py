"""A scene's trainings, under any order of people's moves and of their runs' steps and ends.

Airflow and MLflow do not run. So a start, a stop, a version and a verdict are written as they are left when
they succeed, and deleting a training that has run gets only as far as the first of the two.
"""

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from noria_core.database.base import now
from noria_core.database.tables import Training
from noria_core.errors import Refusal
from noria_core.nodes.head import enrol_head
from noria_pipelines.datasets.removal import delete_dataset
from noria_pipelines.models.removal import delete_training
from noria_pipelines.runs import control, ledger, watching
from noria_pipelines.runs.ingest import ingest
from noria_pipelines.runs.records import RunRequest, Verdict
from tests.attempts import AWAY, DONE, REFUSED, attempt, spare_mlflow_s_pauses
from tests.furniture import add_dataset
from tests.histories import play
from tests.samples import customers, saved

ALLOWED = {
    "pending": {"start", "delete"},
    "training": {"stop"},
    "trained": {"train-again", "delete"},
    "failed": {"start", "train-again", "delete"},
}
USE_CASES = {
    "start": control.start_training,
    "stop": control.stop_training,
    "train-again": lambda context, run: control.train_again(context, run, control.Again()),
    "delete": delete_training,
}
ANY, MOVES = st.integers(0, 3), st.permutations(list(USE_CASES))
# A run's last step that did its work, what cut the run short, and its state in Airflow.
REACHED = st.sampled_from(["gate", "register", "train"])
CUT = st.sampled_from([None, "refused", "killed", "stopped"])
TOLD = st.sampled_from(["success", "failed", "running"])
VERDICT = Verdict(promoted=True, rival=None, reason="It beats the baseline.").model_dump()


class Trainings(RuleBasedStateMachine):
    """By the id of its run, it keeps the state that each should have, and the error of its last step."""

    def __init__(self, context, seen):
        super().__init__()
        self.context, self.seen = context, seen
        self.states, self.errors = {}, {}

    def pick(self, at, *states):
        runs = [run for run, state in self.states.items() if state in (states or ALLOWED)]
        return ledger.get(self.context, runs[at % len(runs)])

    def has(self, *states):
        return any(state in states for state in self.states.values())

    @initialize(reached=REACHED, cut=CUT, told=TOLD, moves=MOVES)
    def begin(self, reached, cut, told, moves):
        """Hypothesis leaves out most rules in some histories, so each begins with a run and a pending one."""
        self.ingest("by-hand")
        self.run(0, reached, cut, told)
        self.create()
        self.try_every_move(0, moves)

    @precondition(lambda self: len(self.states) < 4)
    @rule()
    def create(self):
        made = control.create_training(self.context, RunRequest(dataset="churn"), start=False)
        self.states[made.dag_run_id] = "pending"

    @rule(run=st.sampled_from(["by-hand", "by-timetable"]))
    def ingest(self, run):
        """The first step of a run that began in Airflow, or that was cleared there."""
        ledger.note_step(self.context, run, now())
        ingest(self.context, run, {"dataset": "churn"})
        self.states[run], self.errors[run] = "training", None

    @rule(at=ANY, moves=MOVES)
    def try_every_move(self, at, moves):
        row = self.pick(at)
        for move in moves:
            if row.dag_run_id in self.states:
                self._try(row, move)

    @precondition(lambda self: self.has("pending", "failed"))
    @rule(at=ANY)
    def start(self, at):
        row = self.pick(at, "pending", "failed")
        ledger.mark_running(self.context, row, stopped=False, failure=None)
        self.states[row.dag_run_id], self.errors[row.dag_run_id] = "training", None

    @precondition(lambda self: self.has("training"))
    @rule(at=ANY, reached=REACHED, cut=CUT, told=TOLD)
    def run(self, at, reached, cut, told):
        """Airflow may call a run a success whose later steps were only skipped."""
        row = self._reach(self.pick(at, "training"), reached, cut)
        told = "failed" if cut in ("refused", "killed") and told == "success" else told
        watching.note_run(self.context, row.id, told, {"train": "failed" if cut else "success"})
        if told == "running":
            return
        is_whole = told == "success" and (row.verdict if row.stopped else row.model_version)
        self.states[row.dag_run_id] = "trained" if is_whole else "pending" if row.stopped else "failed"

    @precondition(lambda self: self.has("training", "trained"))
    @rule()
    def delete_the_dataset(self):
        assert attempt(delete_dataset, self.context, "churn") == REFUSED

    @invariant()
    def each_run_has_one_training_which_shows_its_state_its_moves_and_why_it_failed(self):
        views = watching.list_trainings(self.context, watching.TrainingSearch()).items
        assert sorted((one.dag_run_id, one.state) for one in views) == sorted(self.states.items())
        for one in views:
            self.seen.add(one.state)
            assert set(one.moves) == ALLOWED[one.state] | ({"publish"} if one.state == "trained" else set())
            if one.state == "failed":
                assert one.ended_at
                assert (self.errors[one.dag_run_id] or " in Airflow") in one.failure.message
            elif one.state != "pending":
                assert (one.failure, bool(one.ended_at)) == (None, one.state == "trained")
        assert {one.scene for one in views} <= {"churn"}

    def _try(self, row, move):
        run, outcome = row.dag_run_id, attempt(USE_CASES[move], self.context, row.dag_run_id)
        if move not in ALLOWED[row.state]:
            assert outcome == REFUSED
        elif move == "delete" and not row.started_at:
            assert outcome == DONE
            del self.states[run]
        else:
            assert outcome == AWAY
            if move == "start":
                self.errors[run] = "Airflow does not answer"
            if move == "train-again":
                newest = self.context.first(self.context.select(Training).order_by(Training.id.desc()))
                self.states[newest.dag_run_id] = "pending"

    def _reach(self, row, step, cut):
        run, left = row.dag_run_id, {"stopped": True} if cut == "stopped" else {}
        ledger.note_step(self.context, run, now())
        self.errors[run] = "Too few rows." if cut == "refused" else None
        if cut == "refused":
            ledger.record_failure(self.context, run, Refusal(self.errors[run]))
        left |= {} if step == "train" else {"model_version": row.id}
        return self.context.update(row, **left | ({"verdict": VERDICT} if step == "gate" else {}))


def test_a_training_moves_only_as_its_state_allows_and_ends_as_its_run_did(context, tmp_path, monkeypatch):
    spare_mlflow_s_pauses(monkeypatch)
    enrol_head(context.settings)
    add_dataset(context, saved(customers(60), tmp_path / "a.csv"))
    seen = set()
    play(context, lambda: Trainings(context, seen), histories=14, steps=6)
    assert seen >= {"pending", "training", "trained"}
