"""Leads a flow from step to step. It reads Airflow's database, which answers while the services are dead."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from enum import IntEnum
from threading import Thread

from sqlalchemy import URL, Engine, create_engine, text

from benchmarks.faults.flow import PATIENCE_S, Flow
from benchmarks.faults.plan import Step
from benchmarks.faults.results import Stuck
from noria_core.jobs import queue
from noria_core.jobs.records import JobState
from noria_core.names import qualified
from noria_core.settings import Service, Settings
from noria_core.stores import database_of
from noria_pipelines.runs.records import DAG_ID

_LOOK_S = 0.05
_RUN = "run"
_STATES = text(
    "SELECT task_id, state FROM task_instance WHERE dag_id = :dag AND run_id = :run "
    f"UNION ALL SELECT '{_RUN}', state FROM dag_run WHERE dag_id = :dag AND run_id = :run"
)


class Phase(IntEnum):
    BEFORE, DURING, AFTER = range(3)


def airflows_database(settings: Settings) -> Engine:
    database = database_of(settings, Service.AIRFLOW)
    return create_engine(
        database.url or URL.create("sqlite", database=str(database.file)), pool_pre_ping=True
    )


class Progress:
    def __init__(self, flow: Flow, airflow: Engine, quiet_votes: int) -> None:
        """Voting counts as begun after `quiet_votes`. With none, it includes taking the items."""
        self._flow, self._airflow, self._quiet_votes = flow, airflow, quiet_votes
        self._by_hand: Future[None] = Future()

    def begin(self, step: Step) -> None:
        """What the users do in it."""
        if step is Step.VOTE:
            self._by_hand = _meanwhile(lambda: self._flow.vote(but=1))
        elif step is Step.SETTLE_ROUND:
            self._flow.vote()
        elif step is Step.PUBLISH_BY_HAND:
            self._wait(lambda: self._states()[_RUN] == "success", "the run's end")
            self._flow.make_key()
            with self._flow.where.http(Service.GATEWAY) as gateway:
                self._wait(lambda: self._flow.is_answered(gateway), "an answer of the run's model")
            self._flow.close()
            self._by_hand = _meanwhile(self._flow.publish)

    def reach(self, step: Step, phase: Phase) -> None:
        self._wait(lambda: self.phase(step) >= phase, step)

    def watch(self, step: Step, seconds: float) -> float:
        """How long the step went on from now, or `seconds` if it still does."""
        began = time.monotonic()
        while (passed := time.monotonic() - began) < seconds and self.phase(step) is Phase.DURING:
            time.sleep(min(_LOOK_S, seconds - passed))
        return min(passed, seconds)

    def exhaust(self, step: Step, kill: Callable[[], None]) -> None:
        """Kill each try of a task, until it has none left."""

        def has_ended() -> bool:
            if (state := self._states().get(step)) == "running":
                kill()
            return state in ("failed", "success")

        self._wait(has_ended, f"the last try of {step}")

    def phase(self, step: Step) -> Phase:
        if step in (Step.VOTE, Step.PUBLISH_BY_HAND):
            if self._by_hand.done():
                self._by_hand.result()
            return _phase(len(self._flow.votes) >= self._quiet_votes, self._by_hand.done())
        state = self._states().get("label" if step in (Step.OPEN_ROUND, Step.SETTLE_ROUND) else step)
        if step is Step.TRAIN:
            job = queue.latest_status(self._flow.where.context, f"training-{self._flow.training}")
            return _phase(bool(job and job.state is JobState.RUNNING), state == "success")
        is_open = step is Step.OPEN_ROUND and state == "deferred"
        return _phase(state == "running", is_open or state in ("success", "skipped"))

    def _wait(self, condition: Callable[[], bool], what: str) -> None:
        deadline, looked = time.monotonic() + PATIENCE_S, 0.0
        while not condition():
            if (moment := time.monotonic()) > deadline:
                raise Stuck(f"{what} did not come in {PATIENCE_S} s: {self._states()}")
            if moment > looked + 1:
                looked = moment
                if self._states()[_RUN] == "failed":
                    self._flow.start_again()
            time.sleep(_LOOK_S)

    def _states(self) -> dict[str, str | None]:
        which = {"dag": qualified(self._flow.where.workspace, DAG_ID), "run": self._flow.run}
        with self._airflow.connect() as connection:
            return dict(connection.execute(_STATES, which).all())


def _phase(has_begun: bool, is_over: bool) -> Phase:
    return Phase.AFTER if is_over else Phase.DURING if has_begun else Phase.BEFORE


def _meanwhile(action: Callable[[], None]) -> Future[None]:
    """A pool's thread would hold up the exit of a drill that is interrupted."""
    future: Future[None] = Future()

    def act() -> None:
        try:
            future.set_result(action())
        except Exception as error:
            future.set_exception(error)

    Thread(target=act, daemon=True).start()
    return future
