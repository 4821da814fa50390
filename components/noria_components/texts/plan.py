"""Plans the search for a text classifier: which algorithms and encoders the budget and the device allow."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from noria_components.algorithms.protocol import Algorithm, Data
from noria_components.embeddings.encoders import TextEncoder
from noria_components.embeddings.store import published
from noria_components.kinds.texts import (
    CLASSIFICATION,
    COMBINED,
    EMBEDDINGS,
    FINE_TUNED,
    KERNEL,
    NGRAMS,
    encoders_for,
)
from noria_components.tables.schema import Column, ColumnType
from noria_components.texts.corpus import Corpus, read_corpus
from noria_components.texts.fine_tuning import FineTuning, cpu_seconds
from noria_components.texts.frozen import LEAST_SHARE, Embedding, Frozen
from noria_components.texts.kernel_ridge import KernelRidge
from noria_components.texts.linear_models import Embeddings, Ngrams
from noria_components.texts.members import assemble, encoder_of
from noria_components.texts.pace import Pace, guess_pace
from noria_components.texts.tfidf import tfidf
from noria_components.training.clock import Clock
from noria_components.training.ensemble import Candidate
from noria_components.training.examples import Examples, head_folds
from noria_components.training.hardware import has_gpu, thread_count
from noria_components.training.latency import allowance
from noria_components.training.plan import Plan, closing_s
from noria_components.training.records import TrainingSpec
from noria_components.training.search import TRIAL_SHARE
from noria_core.errors import Refusal

# The n-grams of one row, and without a latency limit the heads of a blend.
_TEXT_US, _CHARACTER_US, _HEADS_US = 80.0, 1.0, 2500.0
_MOST_WORKERS = 4


def plan_text(
    examples: Examples,
    spec: TrainingSpec,
    clock: Clock,
    cache: Path,
    earlier: Sequence[Candidate],
    tick: Callable[[], None],
) -> Plan:
    """`earlier` are the trials of a search that is being resumed."""
    return _Planner(examples, spec, clock, earlier).plan(cache, tick)


class _Planner:
    def __init__(
        self, examples: Examples, spec: TrainingSpec, clock: Clock, earlier: Sequence[Candidate]
    ) -> None:
        self._examples, self._spec, self._clock, self._earlier = examples, spec, clock, earlier
        self._names = {*(spec.options.algorithms or CLASSIFICATION.algorithms)}
        self._corpus = corpus = read_corpus(examples, spec)
        self._folds = tuple(map(corpus.read, examples.folds(head_folds(len(corpus.texts)))))
        self._encoders, self._threads = encoders_for(corpus.texts), thread_count()
        self._gpu = FINE_TUNED in self._names and has_gpu()
        self._warnings = _unread(corpus)
        self._reasons: list[str] = []
        ngrams_us = _TEXT_US + _CHARACTER_US * float(np.mean([len(text) for text in corpus.sample]))
        limit_ms = spec.options.latency_ms
        self._left_us = allowance(limit_ms, ngrams_us, 0).members_us if limit_ms else math.inf
        self._closing_s = closing_s(spec.budget_s, len(examples.test), ngrams_us + 5 * len(examples.classes))

    def plan(self, cache: Path, tick: Callable[[], None]) -> Plan:
        examples, spec, corpus, classes = (
            self._examples,
            self._spec,
            self._corpus,
            len(self._examples.classes),
        )
        counted = tfidf(corpus.texts, classes, tick) if self._names & {NGRAMS, COMBINED} else None
        frozen = self._frozen(cache, tick) if self._names & {EMBEDDINGS, COMBINED, KERNEL} else None
        algorithms: dict[str, Algorithm] = {}
        if counted:
            algorithms[NGRAMS] = Ngrams(corpus, counted[1])
        if frozen:
            algorithms[EMBEDDINGS] = Embeddings(corpus, frozen)
        if counted and frozen:
            algorithms[COMBINED] = Ngrams(corpus, counted[1], frozen)
        if frozen and KERNEL in self._names:
            algorithms[KERNEL] = KernelRidge(corpus, frozen)
        if tuning := self._tuning(frozen) if FINE_TUNED in self._names else None:
            algorithms[FINE_TUNED] = tuning
        lack = "No frozen encoder is used." if tuning else "The model has n-grams alone, and no encoder."
        self._warnings += [
            f"{'A smaller encoder stands in.' if frozen else lack} {why}" for why in self._reasons
        ]
        # Fine-tuning needs every thread, or the whole card.
        workers = 1 if tuning else min(self._threads, _MOST_WORKERS)
        data = Data(
            np.empty((len(examples.target), 0)),
            (),
            examples.target,
            classes,
            self._folds,
            spec.seed,
            self._threads // workers,
            self._gpu,
            examples.age,
        )
        return Plan(
            [Column(name=spec.inputs[0], type=ColumnType.TEXT)],
            (),
            data,
            workers,
            time.monotonic() + self._span_s(),
            min(self._left_us, _HEADS_US + (tuning.cost_us if tuning else 0.0)),
            algorithms=algorithms,
            names=[name for name in algorithms if name in self._names],
            warnings=tuple(self._warnings),
            assemble=partial(assemble, spec.inputs[0], counted[0] if counted else None),
        )

    def _frozen(self, cache: Path, tick: Callable[[], None]) -> Frozen | None:
        used = [encoder_of(one.fit.weights) for one in self._earlier if one.algorithm != FINE_TUNED]
        kept, tests = [encoder for encoder in used if encoder][:1], len(self._examples.test)
        embedding = Embedding(self._corpus, self._clock, tests, self._left_us, cache, tick)
        frozen = embedding.largest(kept or self._encoders, bool(kept) or NGRAMS not in self._names)
        self._reasons = embedding.reasons
        if frozen:
            self._pay_for(frozen.pace)
        return frozen

    def _tuning(self, frozen: Frozen | None) -> FineTuning | None:
        """Unless the user named it, it is left out in silence where it cannot do well."""
        named, only = bool(self._spec.options.algorithms), self._names == {FINE_TUNED}
        encoders = self._encoders if self._gpu else self._encoders[-1:]
        paces = {encoder: self._pace(encoder, frozen) for encoder in encoders}
        encoder = next((one for one in encoders if paces[one].row_us <= self._left_us), encoders[-1])
        pace = paces[encoder]
        trial_s = 0.9 * TRIAL_SHARE * self._span_s(pace.closing_s(len(self._examples.test)))
        needed_s = cpu_seconds(0.0 if self._gpu else pace.among_s * len(self._corpus.texts), len(self._folds))
        resumed = any(one.algorithm == FINE_TUNED for one in self._earlier)
        if not (named or resumed) and (needed_s > trial_s or pace.row_us > self._left_us):
            return None
        if not (frozen or named or self._gpu):
            return None
        try:
            with self._clock.stopped():
                source = published(encoder)
        except Refusal as refusal:
            if only:
                raise
            self._warnings.append(f"No encoder is fine-tuned. {refusal}")
            return None
        self._closing_s += pace.opening_s + pace.closing_s(len(self._examples.test))
        return FineTuning(self._corpus, encoder, source, pace.row_us, trial_s, self._gpu)

    def _pace(self, encoder: TextEncoder, frozen: Frozen | None) -> Pace:
        """The guess for an encoder, corrected by what was measured on the frozen one."""
        guess = partial(guess_pace, sample=self._corpus.sample, threads=self._threads)
        return guess(encoder).corrected(guess(frozen.encoder), frozen.pace) if frozen else guess(encoder)

    def _pay_for(self, pace: Pace) -> None:
        self._closing_s += pace.closing_s(len(self._examples.test))
        self._left_us -= pace.row_us

    def _span_s(self, more_closing_s: float = 0.0) -> float:
        """An encoder that the user insists on may have used up the budget, but the search needs some."""
        left_s = self._clock.deadline(self._closing_s + more_closing_s) - time.monotonic()
        return max(left_s, LEAST_SHARE * self._spec.budget_s)


def _unread(corpus: Corpus) -> list[str]:
    read, rows = len(corpus.texts), len(corpus.place)
    return [f"The budget and the memory allowed learning from {read:,} of {rows:,} texts."] * (read < rows)
