"""The heartbeat of a training: whatever takes long calls it often."""

from collections.abc import Callable

from noria_components.training.clock import Clock
from noria_components.training.journal import Journal
from noria_components.training.records import Progress
from noria_components.training.suspension import Suspended, Suspension


class Reporter:
    def __init__(
        self,
        clock: Clock,
        journal: Journal,
        metric: str,
        on_progress: Callable[[Progress], None],
        suspension: Suspension,
    ) -> None:
        self._clock, self._journal, self._metric = clock, journal, metric
        self._on_progress, self._suspension = on_progress, suspension
        self._last = (-1, -1)

    def tick(self) -> None:
        """Report when a trial has ended, and otherwise once a second. Raises `Suspended` when asked to."""
        if self._last != (len(self._journal.trials), int(self._clock.elapsed_s)):
            self.report()
        if self._suspension.asked.is_set():
            raise Suspended

    def report(self) -> None:
        trials, elapsed_s = tuple(self._journal.trials), self._clock.elapsed_s
        self._last = (len(trials), int(elapsed_s))
        self._clock.save()
        best = min((trial.score for trial in trials if trial.score is not None), default=None)
        budget_s = self._clock.budget_s
        self._on_progress(
            Progress(elapsed_s=elapsed_s, budget_s=budget_s, metric=self._metric, trials=trials, best=best)
        )
