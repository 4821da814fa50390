"""Which network trains next, and for how long."""

from collections.abc import Iterator, Sequence
from statistics import mean

from noria_components.neural.candidates import Network
from noria_components.neural.ledger import Entry, Role
from noria_components.neural.trials import Bench
from noria_components.training.records import TrialState, TrialSummary
from noria_components.training.study import MOST_FAILURES

_SHORTEST_S = 2.0
# A trial much shorter than the complete ones would not beat them. A new algorithm gets more of a chance.
_SHORTEST_AGAIN, _SHORTEST_NEW = 0.7, 0.25


class Turns:
    """Every network's first start, then the second ones and so on, and then settings that Optuna proposes."""

    def __init__(self, bench: Bench, networks: Sequence[Network], screening_s: float) -> None:
        self._bench, self._networks = bench, networks
        self._screening_s = screening_s / len(networks) if len(networks) > 1 else 0.0

    def next(self, left_s: float, ranked: Sequence[TrialSummary]) -> Entry | None:
        """`ranked` are the results so far. While there is none, time does not count."""
        if ranked and left_s < _SHORTEST_S:
            return None
        able = {one.name: one for one in self._networks if self._is_able(one)}
        openings = [entry for entry in self._openings() if entry.name in able]
        if self._screening_s:
            if first := next((entry for entry in openings if not entry.start), None):
                return first.model_copy(update={"role": Role.SCREENING, "seconds": self._screening_s})
            if sequel := self._sequel(ranked):
                return sequel
        due = [name for name in able if not ranked or left_s > self._shortest_s(name)]
        if opening := next((entry for entry in openings if entry.name in due), None):
            return opening
        places = {name: place for place, name in enumerate(dict.fromkeys(one.algorithm for one in ranked), 1)}
        # The leader gets twice the time of the second, and three times that of the third.
        costs = {name: self._spent_s(name) * places.get(name, len(able) + 1) for name in due}
        return Entry(name=min(costs, key=costs.__getitem__)) if costs else None

    def _openings(self) -> Iterator[Entry]:
        opened = {(entry.name, entry.start) for entry in self._bench.ledger.entries}
        starts = [(start, one.name) for one in self._networks for start in range(len(one.starts))]
        for place, (start, name) in enumerate(sorted(starts, key=lambda pair: pair[0])):
            if (name, start) not in opened and self._bench.crew.may_open(place, name, start):
                yield Entry(name=name, start=start)

    def _sequel(self, ranked: Sequence[TrialSummary]) -> Entry | None:
        entries, names = self._bench.ledger.entries, {one.name for one in self._networks}
        if any(one.role is Role.SEQUEL and one.name in names and not one.foreign for one in entries):
            return None
        for trial in ranked:
            if entries[trial.number].role is Role.SCREENING:
                return Entry(name=trial.algorithm, role=Role.SEQUEL, parent=trial.number, params=trial.params)
        return None

    def _of(self, *names: str) -> list[TrialSummary]:
        return [trial for trial in self._bench.study.trials if trial.algorithm in names]

    def _spent_s(self, name: str) -> float:
        return sum(trial.seconds for trial in self._of(name))

    def _is_able(self, network: Network) -> bool:
        own = self._of(network.name)
        failing = [trial.state for trial in own[-MOST_FAILURES:]] == [TrialState.FAILED] * MOST_FAILURES
        return len(own) < network.most_trials and not failing and not any(map(was_too_slow, own))

    def _shortest_s(self, name: str) -> float:
        everyone = [one.name for one in self._networks]
        for trials, share in ((self._of(name), _SHORTEST_AGAIN), (self._of(*everyone), _SHORTEST_NEW)):
            if seconds := [trial.seconds for trial in trials if trial.state is TrialState.COMPLETE]:
                return share * mean(seconds)
        return 0.0


def was_too_slow(trial: TrialSummary) -> bool:
    return trial.state is TrialState.PRUNED and trial.score is None
