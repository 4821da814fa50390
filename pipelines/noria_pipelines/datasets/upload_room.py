"""Holds an upload to its limits, without looking at all its files for each one that arrives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from noria_components.archives import MAX_ENTRIES
from noria_core.errors import TooLarge
from noria_core.locks import lock

_TALLY = "tally"


@dataclass(frozen=True)
class Amount:
    size: int = 0
    files: int = 0

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.size + other.size, self.files + other.files)


def require_within(amount: Amount, most_bytes: int) -> None:
    if amount.size > most_bytes:
        raise TooLarge(f"An upload holds {most_bytes / 1e9:g} GB at most. Send less, or raise max_upload_gb.")
    if amount.files > MAX_ENTRIES:
        raise TooLarge(f"An upload holds {MAX_ENTRIES:,} files at most. Split it into several uploads.")


class Room:
    """The tally goes up before anything is written, so it is never too low. A refusal counts the files."""

    def __init__(self, folder: Path, most_bytes: int, sizes: Callable[[], Iterable[int]]) -> None:
        self._tally, self._most_bytes, self._sizes = folder / _TALLY, most_bytes, sizes

    def take(self, now: Amount, announced: int = 0) -> None:
        """`announced` more bytes must fit too, and are taken when they come."""
        wanted = now + Amount(announced)
        with lock(self._tally), self._tally.open("r+b") as tally:
            try:
                used = Amount(*map(int, tally.read().split(b",", 1)))
                require_within(used + wanted, self._most_bytes)
            except (ValueError, TooLarge):
                sizes = list(self._sizes())
                used = Amount(sum(sizes), len(sizes))
                require_within(used + wanted, self._most_bytes)
            used += now
            tally.seek(0)
            tally.write(f"{used.size:020},{used.files:020}".encode())
