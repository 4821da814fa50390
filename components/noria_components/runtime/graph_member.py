"""A member in ONNX: rows of features in, their scores out, both in double precision."""

from array import array

import numpy as np

from noria_components.runtime.providers import CPU
from noria_components.runtime.sessions import open_on, session_options

FEATURES, SCORES = "features", "scores"


class GraphMember:
    """Always on the CPU: no other provider compares trees' thresholds as doubles."""

    def __init__(self, content: bytes) -> None:
        options = session_options()
        # Threads would add a batch's trees up in another order than one row's.
        options.intra_op_num_threads = 1
        self._session = open_on(CPU, content, options=options)

    def __call__(self, features: "array[float]", rows: int) -> list[float]:
        feed = {FEATURES: np.frombuffer(features).reshape(rows, -1)}
        scores: list[float] = self._session.run([SCORES], feed)[0].ravel().tolist()
        return scores
