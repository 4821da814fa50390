"""Records the tensors that the runtime gives a model's networks, whatever its kind does to make them."""

import contextlib
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.manifest import Manifest
from noria_components.runtime.model import Model
from noria_components.runtime.rows import Rows
from noria_components.runtime.sessions import WRAP_SESSION
from noria_components.runtime.values import InputError

Feed = dict[str, NDArray[Any]]

_MOST_BYTES = 512 * 2**20


class _Recorder:
    def __init__(self, session: Any, feeds: list[Feed]) -> None:
        self._session, self._feeds = session, feeds

    def run(self, outputs: Any, feed: Feed, *options: Any) -> Any:
        answer = self._session.run(outputs, feed, *options)
        self._feeds.append({name: np.array(tensor) for name, tensor in feed.items()})
        return answer

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)


def recorded(
    manifest: Manifest, files: Mapping[str, bytes], rows: Rows, deadline: float
) -> dict[str, list[Feed]]:
    """By the network's file. It stops at the deadline, or when they take too much memory."""
    names = {content: name for name, content in files.items()}
    feeds: dict[str, list[Feed]] = {name: [] for name in files}
    latest: dict[str, list[Feed]] = {name: [] for name in files}
    token = WRAP_SESSION.set(lambda network, session: _Recorder(session, latest[names[network]]))
    try:
        model = Model(manifest.model_copy(update={"provider": None}), files)
    finally:
        WRAP_SESSION.reset(token)
    held = 0
    for row in rows:
        with contextlib.suppress(InputError):
            model.predict([row])
        for name, some in latest.items():
            held += sum(tensor.nbytes for feed in some for tensor in feed.values())
            feeds[name] += some
            some.clear()
        if held > _MOST_BYTES or time.monotonic() > deadline:
            break
    return feeds
