"""Writes other libraries' trees in LightGBM's text format, whose C library answers one row far sooner."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from noria_components.runtime.manifest import Matrix

Fields = dict[str, Any]
"""A tree: under each of LightGBM's names, an array or a list of numbers."""

# Bits of LightGBM's `decision_type`.
CATEGORICAL, MISSING_GOES_LEFT, NAN_IS_MISSING = 1, 2, 8


def model_text(trees: Iterable[Fields], features: int, outputs: int) -> bytes:
    names = " ".join(f"Column_{feature}" for feature in range(features))
    ranges = " ".join(["none"] * features)
    header = (
        f"tree\nversion=v4\nnum_class={outputs}\nnum_tree_per_iteration={outputs}\nlabel_index=0\n"
        f"max_feature_idx={features - 1}\nfeature_names={names}\nfeature_infos={ranges}\n\n"
    )
    blocks = [_block({"Tree": [number]} | tree) for number, tree in enumerate(trees)]
    return b"".join([header.encode(), *blocks, b"end of trees\n"])


def renumbered(split: NDArray[np.bool_]) -> NDArray[np.intp]:
    """LightGBM numbers splits 0, 1, ... and leaves -1, -2, ..."""
    return np.where(split, np.cumsum(split) - 1, -np.cumsum(~split, dtype=np.intp))


def threshold_below(bounds: NDArray[np.float32]) -> Matrix:
    """LightGBM asks x <= t in double precision. With this t, that is to ask float32(x) < bound."""
    lower = np.nextafter(bounds, np.float32(-np.inf))
    halfway = (lower.astype(np.float64) + bounds) / 2
    return np.where(halfway.astype(np.float32) < bounds, halfway, np.nextafter(halfway, -np.inf))


def _block(fields: Fields) -> bytes:
    lines = (
        name.encode()
        + b"="
        + orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", b" ")
        for name, values in fields.items()
    )
    return b"\n".join(lines) + b"\n\n"


def for_serving(text: str) -> bytes:
    """From LightGBM's own text. With `tree_sizes`, loading it would start OpenMP's threads in the server."""
    return re.sub(r"\ntree_sizes=.*", "", text, count=1).encode()
