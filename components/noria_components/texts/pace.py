"""How long an encoder takes on these texts: guessed before it is downloaded, and measured once it is here."""

import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from noria_components.embeddings.encoders import TextEncoder
from noria_components.runtime.embedding import Embedder

_BYTES_PER_TOKEN = 4
_TIMED_TOKENS, _TIMINGS = 512, 3
# Opening an encoder, or writing and checking it, takes about as long as this many tokens on one core.
_OPENING_TOKENS = 1500


@dataclass(frozen=True)
class Pace:
    among_s: float  # A text among many, on all threads.
    alone_s: float  # A text alone, which is how the test rows are answered.
    row_us: float  # The CPU time of that.
    opening_s: float

    def closing_s(self, test_rows: int) -> float:
        """To write the model, open it and answer the test rows, with a margin for a busy machine."""
        return 2 * self.opening_s + 1.3 * self.alone_s * test_rows

    def corrected(self, guessed: "Pace", measured: "Pace") -> "Pace":
        """This guess, off by as much as that for another encoder was."""
        parts = zip(astuple(self), astuple(guessed), astuple(measured), strict=True)
        return Pace(*(own * found / expected for own, expected, found in parts))


def guess_pace(encoder: TextEncoder, sample: Sequence[str], threads: int) -> Pace:
    tokens = np.mean([min(2 + len(text.encode()) / _BYTES_PER_TOKEN, encoder.tokens) for text in sample])
    text_us = float(tokens) * encoder.token_us
    row_us = max(encoder.cost_us, text_us)
    return Pace(1e-6 * text_us / threads, 1e-6 * row_us / threads**0.7, row_us, _opening_s(encoder))


def measure_pace(encoder: TextEncoder, embedder: Embedder, sample: Sequence[str]) -> Pace:
    """On a text of the mean length. The median of a few runs leaves out the first, which is slow."""
    prepared = [embedder.prepare(text) for text in sample]
    typical = np.resize(max(prepared, key=len), (1, round(np.mean([len(one) for one in prepared]))))
    batch = typical.repeat(1 + _TIMED_TOKENS // typical.size, axis=0)
    (among_s, _), (alone_s, cpu_s) = (
        np.median([_timed(embedder, tokens) for _ in range(runs)], axis=0).tolist()
        for tokens, runs in ((batch, _TIMINGS), (typical, 3 * _TIMINGS if len(batch) > 8 else _TIMINGS))
    )
    return Pace(among_s / len(batch), alone_s, 1e6 * cpu_s, _opening_s(encoder))


def _opening_s(encoder: TextEncoder) -> float:
    return 1e-6 * _OPENING_TOKENS * encoder.token_us


def _timed(embedder: Embedder, tokens: np.ndarray) -> tuple[float, float]:
    wall, cpu = time.monotonic(), time.process_time()
    embedder.run(tokens)
    return time.monotonic() - wall, time.process_time() - cpu
