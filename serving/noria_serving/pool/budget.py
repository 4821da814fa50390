"""Which lane a version belongs in, and what leaves to make room for it."""

import time
from collections.abc import Sequence

from noria_serving.pool.link import Copy
from noria_serving.versions import Version

SMALL, MEDIUM, ALONE = "small", "medium", "alone"
SMALL_MB, MEDIUM_MB = 32, 512
PROCESS_MB = 50


def group_of(version: Version) -> str:
    """The shared lane's name."""
    if version.is_guest or version.memory_mb > MEDIUM_MB or time.monotonic() < version.isolated_until:
        return f"{ALONE}-{version.id}"
    return MEDIUM if version.memory_mb > SMALL_MB or version.is_neural else SMALL


def cost_of(version: Version) -> float:
    return version.memory_mb + (PROCESS_MB if group_of(version).startswith(ALONE) else 0)


def to_evict(copies: Sequence[Copy], needed_mb: float, budget_mb: float) -> list[Copy] | None:
    """Those with the fewest recent calls for their size. None if all that may leave are not enough."""
    short = sum(copy.memory_mb for copy in copies) + needed_mb - budget_mb
    leaving: list[Copy] = []
    if short > 0:
        movable = (copy for copy in copies if copy.loaded and not copy.version.pinned)
        for copy in sorted(movable, key=lambda copy: copy.heat / copy.memory_mb):
            leaving.append(copy)
            if (short := short - copy.memory_mb) <= 0:
                break
    return None if short > 0 else leaving
