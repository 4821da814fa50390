"""What several gateways say of themselves, as one status."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from noria_core.gateway.status import Demand, GatewayStatus, ModelStatus, ShadowStatus, Tier, VersionStatus

_K = TypeVar("_K")
_V = TypeVar("_V")


def combined(statuses: Sequence[GatewayStatus]) -> GatewayStatus:
    """Counts add up. A version has failed if it has in any, and is serving only if it is in all."""
    if len(statuses) == 1:
        return statuses[0]
    return GatewayStatus(
        serving={
            name: number
            for name, number in statuses[0].serving.items()
            if all(one.serving.get(name) == number for one in statuses)
        },
        failed={
            name: {number: why for one in found for number, why in one.items()}
            for name, found in _by_key(one.failed for one in statuses).items()
        },
        problems=list(dict.fromkeys(problem for one in statuses for problem in one.problems)),
        unseen={
            name: sum(map(Counter, found), Counter[str]())
            for name, found in _by_key(one.unseen for one in statuses).items()
        },
        models={name: _model(found) for name, found in _by_key(one.models for one in statuses).items()},
        lanes=[lane for one in statuses for lane in one.lanes],
    )


def _by_key(mappings: Iterable[Mapping[_K, _V]]) -> dict[_K, list[_V]]:
    found = defaultdict(list)
    for mapping in mappings:
        for key, value in mapping.items():
            found[key].append(value)
    return found


def _model(found: list[ModelStatus]) -> ModelStatus:
    return ModelStatus(
        scene_id=found[0].scene_id,
        unloaded=found[0].unloaded,
        versions={number: _version(its) for number, its in _by_key(one.versions for one in found).items()},
        shadow=_shadow([one.shadow for one in found if one.shadow]),
        waiting=sum(one.waiting for one in found),
        unlogged=sum(one.unlogged for one in found),
        calls_per_s=sum(one.calls_per_s for one in found),
        busy=sum(one.busy for one in found),
        demand=_demand([one.demand for one in found if one.demand]),
    )


def _version(found: list[VersionStatus]) -> VersionStatus:
    calls = sum(one.calls for one in found)
    return VersionStatus(
        tier=max((one.tier for one in found), key=list(Tier).index),
        lanes=tuple(lane for one in found for lane in one.lanes),
        memory_mb=max((one.memory_mb for one in found if one.memory_mb is not None), default=None),
        calls=calls,
        errors=sum(one.errors for one in found),
        mean_ms=sum(one.calls * (one.mean_ms or 0) for one in found) / calls if calls else None,
    )


def _shadow(found: list[ShadowStatus]) -> ShadowStatus | None:
    if not found:
        return None
    alike = [one for one in found if one.version == found[0].version]
    counts = ShadowStatus.model_fields.keys() - {"version"}
    sums = {name: sum(getattr(one, name) for one in alike) for name in counts}
    return ShadowStatus(version=found[0].version, **sums)


def _demand(found: list[Demand]) -> Demand | None:
    return found[0].model_copy(update={"lanes": sum(one.lanes for one in found)}) if found else None
