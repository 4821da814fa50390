"""Embeds the texts with the largest encoder that the budget and the latency limit allow."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from noria_components.algorithms.logistic import Floats
from noria_components.embeddings.encoders import TextEncoder
from noria_components.embeddings.store import encoder_files, is_exported
from noria_components.embeddings.vectors import Item, embed
from noria_components.runtime.embedding import Embedder
from noria_components.texts.corpus import Corpus
from noria_components.texts.pace import Pace, guess_pace, measure_pace
from noria_components.training.clock import Clock
from noria_components.training.hardware import thread_count
from noria_components.training.plan import closing_s
from noria_core.errors import Refusal

# Of the budget: what the plan leaves to the search, and what is left when a slow embedding is given up.
_SEARCH_SHARE, LEAST_SHARE = 0.15, 0.07
# A large encoder is downloaded if it would fit on a machine this much faster than the guess.
_HOPE = 1.3


@dataclass(frozen=True)
class Frozen:
    encoder: TextEncoder
    vectors: Floats
    pace: Pace


class _Unfit(Exception):
    pass


@dataclass
class Embedding:
    corpus: Corpus
    clock: Clock
    test_rows: int
    row_us: float  # What an encoder may cost for one row.
    cache: Path
    tick: Callable[[], None]
    reasons: list[str] = field(default_factory=list)  # Why an encoder that would have suited was not used.

    def largest(self, encoders: Sequence[TextEncoder], needed: bool) -> Frozen | None:
        """`encoders` start with the largest. If one is `needed`, the last is taken whatever it costs."""
        *larger, last = encoders
        for encoder in larger:
            try:
                with suppress(_Unfit):
                    guess = guess_pace(encoder, self.corpus.sample, thread_count())
                    self._check(guess, 0, _HOPE)
                    # One that has been used before may have the texts in its cache.
                    if not is_exported(encoder):
                        self._check(guess, len(self.corpus.texts), _HOPE)
                    return self._embed(encoder, bounded=True)
            except Refusal as refusal:
                self.reasons.append(str(refusal))
        try:
            return self._embed(last, bounded=not needed)
        except (Refusal, _Unfit) as cause:
            if needed:
                raise
            self.reasons[:] = [str(cause)]
            return None

    def _embed(self, encoder: TextEncoder, bounded: bool) -> Frozen:
        with self.clock.stopped():
            files = encoder_files(encoder)
        paces: list[Pace] = []

        def before(embedder: Embedder, missing: Sequence[Item]) -> None:
            paces.append(measure_pace(encoder, embedder, self.corpus.sample))
            if bounded:
                self._check(paces[0], len(missing))

        def tick() -> None:
            self.tick()
            if bounded and self._left_s(LEAST_SHARE) < paces[0].closing_s(self.test_rows):
                raise _Unfit("Embedding the texts slowed down, and would have outlasted the budget.")

        vectors = embed(self.corpus.texts, encoder.step("text"), files, self.cache, tick, before)
        return Frozen(encoder, vectors, paces[0])

    def _check(self, pace: Pace, texts: int, hope: float = 1.0) -> None:
        if pace.row_us / hope > self.row_us:
            raise _Unfit(
                f"An encoder takes {pace.row_us / 1000:.2g} ms a row, too long for the latency limit."
            )
        needed_s = (pace.among_s * texts + pace.closing_s(self.test_rows)) / hope
        if (lacking_s := needed_s - self._left_s(_SEARCH_SHARE)) > 0:
            budget_s = self.clock.budget_s + 1.5 * lacking_s + 1
            raise _Unfit(f"To embed the texts too, give it a budget of about {budget_s:.0f} s.")

    def _left_s(self, search_share: float) -> float:
        budget_s = self.clock.budget_s
        return self.clock.deadline(closing_s(budget_s, 0, 0.0) + search_share * budget_s) - time.monotonic()
