"""What the shards of a search among networks tell each other, beyond a `Team`'s claims.

SEARCH.until.TIME     when shard 0's budget ends, in seconds since 1970
SEARCH.weights.ID     a helper's best checkpoint
SEARCH.ended.ID       how that trial went
"""

import math
import shutil
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from noria_components.neural.ledger import Entry
from noria_components.training.records import TrialSummary
from noria_components.training.team import Seat, Team
from noria_core.files import staged_file, write_atomically
from noria_core.records import Record


class Ended(Record):
    entry: Entry
    summary: TrialSummary
    has_weights: bool


class Crew(Team):
    def __init__(self, seat: Seat, search: str) -> None:
        super().__init__(seat, search, patience_s=math.inf)

    def announce(self, left_s: float) -> None:
        self._file(f"until.{round(time.time() + left_s)}").touch()

    @property
    def leader_left_s(self) -> float:
        """A helper may start late, and its trials count only if they end before shard 0 chooses."""
        return max(map(int, self._names("until")), default=math.inf) - time.time()

    def may_open(self, place: int, name: str, start: int) -> bool:
        """Shard 0 takes whatever is unclaimed. Each start but the first of all belongs to one helper too."""
        number, helpers = self.seat.number, self.seat.count - 1
        if number and (not place or 1 + (place - 1) % helpers != number):
            return False
        return start not in self._claimed(name)

    def running(self, names: Collection[str]) -> set[str]:
        """The ids of the helpers' trials, the ended ones too, but not those given up."""
        claims = [claim.split(".", 3) for claim in self._names("claim")]
        begun = {trial for trial, shard, _, name in claims if int(shard) and name in names}
        return begun - set(self._names("free"))

    def hand_in(self, entry: Entry, summary: TrialSummary, weights: Path | None) -> None:
        if weights:
            with staged_file(self.weights(entry.id)) as draft:
                shutil.copyfile(weights, draft)
        ended = Ended(entry=entry, summary=summary, has_weights=bool(weights))
        write_atomically(self._file(f"ended.{entry.id}"), ended.model_dump_json())

    def handed_in(self, known: Collection[str]) -> Iterator[Ended]:
        for trial in self._names("ended"):
            if trial not in known:
                ended = Ended.model_validate_json(self._file(f"ended.{trial}").read_bytes())
                if not ended.has_weights or self.weights(trial).exists():
                    yield ended

    def weights(self, trial: str) -> Path:
        return self._file(f"weights.{trial}")
