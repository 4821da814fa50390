"""What a migration has finished, kept in its checkpoint, and what it tells of itself meanwhile."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from noria_components.optimising.attempts import Attempts
from noria_components.optimising.records import Candidate, MigrationProgress
from noria_components.training.clock import Clock
from noria_core.files import write_atomically
from noria_core.jobs.protocol import Shard
from noria_core.records import Record

_TICK_S = 0.5


class Made(Record):
    """A model folder that a chain of methods gave."""

    name: str
    methods: tuple[str, ...]
    folder: str | None = None  # Under the ledger's `models`. None for the model that the search starts from.
    providers: tuple[str, ...] | None = None
    warnings: tuple[str, ...] = ()
    seconds: float = 0


class Entries(Record):
    # The source's, as first measured. It sets how many rows are used, so it must not change.
    latency_ms: float | None = None
    steps: tuple[str, ...] = ()
    made: tuple[Made, ...] = ()
    candidates: tuple[Candidate, ...] = ()


class Ledger:
    def __init__(self, shard: Shard, budget_s: float, started: float) -> None:
        self._shard, self._file = shard, shard.checkpoint / "ledger.json"
        self.clock, self.attempts = Clock(budget_s, started, shard.checkpoint), Attempts(shard.checkpoint)
        self.models, self.doing = shard.checkpoint / "models", "start"
        self.entries = (
            Entries.model_validate_json(self._file.read_bytes()) if self._file.exists() else Entries()
        )
        self._is_stopped = False

    @property
    def left_s(self) -> float:
        return self.clock.budget_s - self.clock.elapsed_s

    def folder_of(self, made: Made, start: Path) -> Path:
        return self.models / made.folder if made.folder else start

    def note(self, **changes: object) -> None:
        self.entries = self.entries.model_copy(update=changes)
        write_atomically(self._file, self.entries.model_dump_json())

    def finish_step(self, step: str) -> None:
        self.note(steps=(*self.entries.steps, step))
        self._shard.mark_saved()

    def add(self, candidate: Candidate) -> None:
        self.note(candidates=(*self.entries.candidates, candidate))
        found = (
            f"{candidate.lost:.3g} points lost, {candidate.latency_ms:.3g} ms" if candidate.latency_ms else ""
        )
        print(f"{candidate.label}: {candidate.outcome}. {candidate.reason or found}", flush=True)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Saves the clock as it goes, so that time lost to a suspension or a crash counts as well."""
        done = threading.Event()

        def tick() -> None:
            while not done.wait(_TICK_S):
                self._tell()

        self._tell()
        (ticker := threading.Thread(target=tick)).start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
        self._tell()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """For an import, which may have to install an environment. The budget does not pay for it."""
        self._is_stopped = True
        with self.clock.stopped():
            yield
        self._is_stopped = False

    def _tell(self) -> None:
        if not self._is_stopped:
            self.clock.save()
        elapsed_s, budget_s = 0 if self._is_stopped else self.clock.elapsed_s, self.clock.budget_s
        progress = MigrationProgress(
            elapsed_s=elapsed_s, budget_s=budget_s, doing=self.doing, candidates=self.entries.candidates
        )
        self._shard.report(min(elapsed_s, budget_s), budget_s)
        self._shard.set_details(progress.model_dump(mode="json"))
