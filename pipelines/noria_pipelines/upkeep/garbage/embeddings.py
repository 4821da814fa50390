"""Cached embeddings that have not grown for a month. A job that misses some computes them again."""

import time
from collections.abc import Iterator

from noria_core.home import Home
from noria_pipelines.upkeep.garbage.waste import Waste, idle

_KEPT_S = 30 * 24 * 3600


def old_embeddings(home: Home) -> Iterator[Waste]:
    return idle("embeddings", home.root.glob("workspaces/*/embeddings/*"), time.time() - _KEPT_S)
