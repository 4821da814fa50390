"""Which candidates keep to the user's limits, and which of those is best."""

from collections.abc import Sequence
from typing import NamedTuple

from noria_components.optimising.records import MB, Candidate, OptimiseOptions, Outcome
from noria_core.errors import Refusal

NO_TIME = "The budget left no time for it."
# Timings that differ by less are a tie.
_ALIKE = 1.05
_NEAREST = 3


class Cost(NamedTuple):
    lost: float
    latency_ms: float
    size_bytes: int


def cost_of(candidate: Candidate) -> Cost:
    return Cost(candidate.lost or 0, candidate.latency_ms or 0, candidate.size_bytes or 0)


def misses(options: OptimiseOptions, cost: Cost) -> list[str]:
    sentences = (
        "It loses {:.3g} points, and the limit is {:g}.",
        "It takes {:.3g} ms for a row, and the limit is {:g} ms.",
        "It has {:.3g} MB, and the limit is {:g} MB.",
    )
    pairs = zip(sentences, _limited(options, cost), strict=True)
    return [
        text.format(found, limit) for text, (found, limit) in pairs if limit is not None and found > limit
    ]


def gains_nothing(options: OptimiseOptions, cost: Cost, source: Cost) -> bool:
    """Whoever names a method or a provider may have reasons of their own."""
    if options.methods or options.provider or cost.latency_ms * _ALIKE < source.latency_ms:
        return False
    may_be_slower = options.preference != "speed" or options.max_size_mb
    is_fast_enough = may_be_slower or cost.latency_ms <= source.latency_ms * _ALIKE
    return not (is_fast_enough and cost.size_bytes * _ALIKE < source.size_bytes)


def best(candidates: Sequence[Candidate], options: OptimiseOptions) -> Candidate | None:
    """One that holds by more than chance goes before one that may not hold on other rows."""
    holding, allowed = [one for one in candidates if one.outcome is Outcome.HOLDS], options.allowed_loss
    pool = [one for one in holding if allowed is None or cost_of(one).lost + one.doubt <= allowed] or holding
    if not pool:
        return None
    if options.preference == "accuracy":
        least = max(0, min(cost_of(one).lost for one in pool))
        pool = [one for one in pool if cost_of(one).lost <= least + 0.1]
    for figure in ("size_bytes", "latency_ms")[:: 1 if options.preference == "size" else -1]:
        least = min(getattr(one, figure) for one in pool)
        pool = [one for one in pool if getattr(one, figure) <= least * _ALIKE]
    return min(pool, key=lambda one: (one.provider not in (None, "cpu"), len(one.methods), cost_of(one)))


def nearest(candidates: Sequence[Candidate], options: OptimiseOptions) -> list[Candidate]:
    """Those that were measured, by how far they are over the limits."""

    def excess(one: Candidate) -> tuple[float, float]:
        (lost, allowed), *others = _limited(options, cost_of(one))
        over = [found / limit - 1 for found, limit in others if limit]
        over += [] if allowed is None else [(lost - allowed) / max(allowed, 1)]
        return sum(max(0, share) for share in over), cost_of(one).latency_ms

    return sorted((one for one in candidates if one.latency_ms is not None), key=excess)


def refusal(candidates: Sequence[Candidate], options: OptimiseOptions) -> Refusal:
    def lines(some: Sequence[Candidate]) -> str:
        return "".join(f"\n  {one.label}: {one.reason}" for one in some)

    if not (near := nearest(candidates, options)):
        return Refusal(f"No method gave a model.{lines(candidates)}")
    untried = [one for one in candidates if one.outcome is Outcome.FAILED or one.reason == NO_TIME]
    rest = f"\nThese gave no model:{lines(untried)}" if untried else ""
    return Refusal(
        f"No candidate holds on the validation rows. The nearest:{lines(near[:_NEAREST])}{rest}\n"
        "Loosen a limit, name a method, or raise the budget."
    )


def caveats(candidates: Sequence[Candidate], options: OptimiseOptions) -> list[str]:
    """What was asked for or might have been better, and was not measured."""
    measured = {name for one in candidates if one.latency_ms for name in one.methods}
    lacking = [
        one for one in candidates if one.methods and one.methods[-1] in set(options.methods) - measured
    ]
    found = [f"{one.label} gave no model. {one.reason}" for one in lacking if one.reason != NO_TIME]
    if late := [one.label for one in candidates if one.reason == NO_TIME]:
        found.append(f"The budget left no time for {', '.join(late)}.")
    return found


def _limited(options: OptimiseOptions, cost: Cost) -> list[tuple[float, float | None]]:
    return [
        (cost.lost, options.allowed_loss),
        (cost.latency_ms, options.max_latency_ms),
        (cost.size_bytes / MB, options.max_size_mb),
    ]
