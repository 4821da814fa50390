"""Fits each algorithm's best settings on each region's rows, and keeps a blend that beats the general one."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from noria_components.algorithms.protocol import Data, Fit, Rows
from noria_components.runtime.manifest import Matrix
from noria_components.training.courses import noted_fit, noted_refit
from noria_components.training.ensemble import Candidate, Ensemble, choose_ensemble
from noria_components.training.judge import Judge
from noria_components.training.plan import Plan
from noria_components.training.regions import Region
from noria_core.extensions import load_extension

# Of the regions' time: for all fits before the refits, and at most for one algorithm on all regions.
_FITTING, _ONE_ALGORITHM = 0.75, 0.5
_SHORTEST_FIT_S, _GRACE_S, _TICK_S = 0.2, 0.2, 0.1
_SLICES = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contest:
    """Between a region's blend and the general one. The losses are on the region's validation rows."""

    region: Region
    blend: Ensemble
    loss: float
    general_loss: float
    won: bool


class RegionSearch:
    def __init__(self, plan: Plan, judge: Judge, tick: Callable[[], None]) -> None:
        self._plan, self._judge, self._tick = plan, judge, tick
        self._regions = [region for region in plan.regions if region.folds]
        self._end = plan.deadline + plan.regions_s
        self._span_s = self._end - time.monotonic()

    def run(self, candidates: Sequence[Candidate], general: Matrix, strict: bool) -> list[Contest]:
        """`general` are the general blend's validation scores. A region that got no time has no contest."""
        settings: dict[str, Candidate] = {}
        for candidate in sorted(candidates, key=lambda one: one.loss):
            settings.setdefault(candidate.algorithm, candidate)
        # Algorithm by algorithm, so that a short budget gives every region the best one.
        work = [(region, one) for one in settings.values() for region in self._regions]
        with threadpool_limits(self._plan.data.threads, "blas"):
            fits = self._each(self._fit, work, self._end - (1 - _FITTING) * self._span_s)
        contests = [
            self._contest(region, own, general[region.places], strict)
            for region in self._regions
            if (own := [one for (rank, _), one in fits.items() if rank == region.rank])
        ]
        work = [(one.region, member) for one in contests if one.won for member in one.blend.members]
        refits = self._each(self._refit, sorted(work, key=lambda pair: pair[1].fit.refit_s), self._end)

        def refitted(contest: Contest) -> Contest:
            members = [refits.get((contest.region.rank, one.number), one) for one in contest.blend.members]
            return replace(contest, blend=replace(contest.blend, members=members))

        return list(map(refitted, contests))

    def _each(
        self,
        step: Callable[[Region, Candidate, Callable[[], float]], Fit],
        work: Sequence[tuple[Region, Candidate]],
        deadline: float,
    ) -> dict[tuple[int, int], Candidate]:
        """By region and trial, what was done in time. A fit that overruns is left behind."""
        pool = ThreadPoolExecutor(self._plan.workers)

        def attempt(region: Region, candidate: Candidate) -> Fit | None:
            try:
                late = time.monotonic() > deadline
                return None if late else step(region, candidate, lambda: deadline - time.monotonic())
            except Exception:
                # Such as a region with only one class. It keeps the general model.
                log.warning("%s failed on region %d.", candidate.algorithm, region.rank, exc_info=True)
                return None

        futures = [pool.submit(attempt, *pair) for pair in work]
        try:
            while wait(futures, _TICK_S).not_done and time.monotonic() < deadline + _GRACE_S:
                self._tick()
            return {
                (region.rank, candidate.number): replace(candidate, fit=fit)
                for (region, candidate), future in zip(work, futures, strict=True)
                if future.done() and (fit := future.result()) and np.isfinite(fit.scores).all()
            }
        finally:
            deadline = -math.inf
            pool.shutdown(wait=False, cancel_futures=True)

    def _fit(self, region: Region, candidate: Candidate, left_s: Callable[[], float]) -> Fit:
        share = self._plan.workers * len(region.rows) / sum(len(one.rows) for one in self._regions)
        kept_s = max(0.0, left_s() - max(_SHORTEST_FIT_S, _ONE_ALGORITHM * self._span_s * share))
        algorithm, data = load_extension("algorithms", candidate.algorithm)(), region.data(self._plan.data)
        return noted_fit(algorithm, candidate.params, data, lambda: left_s() < kept_s)

    def _refit(self, region: Region, candidate: Candidate, left_s: Callable[[], float]) -> Fit:
        if not (fit := candidate.fit).refit_s:
            return fit
        algorithm, data = load_extension("algorithms", candidate.algorithm)(), region.data(self._plan.data)
        return replace(fit, weights=noted_refit(algorithm, candidate.params, data, fit, lambda: left_s() < 0))

    def _contest(self, region: Region, fitted: list[Candidate], general: Matrix, strict: bool) -> Contest:
        whole, data = self._plan.data, region.data(self._plan.data)

        def loss(_: Data, scores: Matrix, rows: Rows) -> float:
            return self._judge.loss(whole, scores, region.rows[rows])

        judged = [replace(one, loss=loss(data, one.fit.scores, data.held_out)) for one in fitted]
        blend = choose_ensemble(judged, data, loss, self._plan.members_us, strict)
        ours, theirs = (loss(data, scores, data.held_out) for scores in (blend.scores, general))
        return Contest(region, blend, ours, theirs, ours < theirs and _gains(data, blend.scores, general))


def _gains(data: Data, ours: Matrix, theirs: Matrix) -> bool:
    """By more than a standard error, since the blend was chosen on these very rows."""
    slices = (slice(first, None, _SLICES) for first in range(_SLICES))
    rows = data.held_out
    gains = [data.loss(theirs[some], rows[some]) - data.loss(ours[some], rows[some]) for some in slices]
    return bool(np.mean(gains) > np.std(gains, ddof=1) / math.sqrt(_SLICES))
