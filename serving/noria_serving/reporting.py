"""The gateway's status."""

from noria_core.gateway.status import GatewayStatus, LaneStatus, ModelStatus, Tier, VersionStatus
from noria_core.settings import Settings
from noria_serving.catalogue import Catalogue
from noria_serving.meter import Count, Meter
from noria_serving.models import ServedModel
from noria_serving.pool.demand import demands
from noria_serving.pool.lanes import Lanes
from noria_serving.pool.link import Link
from noria_serving.versions import Version

_MOST_NOTES = 5


class Reporter:
    def __init__(self, settings: Settings, catalogue: Catalogue, lanes: Lanes, meter: Meter) -> None:
        self._settings, self._catalogue, self._lanes, self._meter = settings, catalogue, lanes, meter

    def demand(self) -> GatewayStatus:
        models = self._catalogue.models
        wanted = demands(models.values(), self._settings.gateway_gpu_memory_mb)
        return GatewayStatus(
            models={
                name: ModelStatus(scene_id=models[name].scene_id, demand=it) for name, it in wanted.items()
            },
            lanes=[_lane_status(link) for link in self._lanes.links if not link.leaving],
        )

    def status(self) -> GatewayStatus:
        models, brief, totals = self._catalogue.models, self.demand(), self._meter.totals()
        serving = {name: it.live.number for name, it in models.items() if it.live and it.live.verified}
        failed = {name: failures for name, model in models.items() if (failures := _failures(model))}
        problems = [
            _describe_failure(name, number, why, serving.get(name))
            for name, failures in failed.items()
            for number, why in failures.items()
        ]
        return GatewayStatus(
            serving=serving,
            failed=failed,
            problems=problems + ([self._catalogue.unreadable] if self._catalogue.unreadable else []),
            unseen={name: dict(model.unseen) for name, model in models.items() if model.unseen},
            lanes=brief.lanes,
            models={
                name: ModelStatus(
                    scene_id=model.scene_id,
                    unloaded=model.unloaded,
                    versions={
                        number: _version_status(version, totals.get((model.scene_id, number), Count()))
                        for number, version in model.versions.items()
                    },
                    shadow=model.shadow.status() if model.shadow else None,
                    waiting=model.waiting,
                    unlogged=model.unlogged,
                    calls_per_s=model.load.calls_per_s,
                    busy=model.load.busy,
                    demand=brief.models[name].demand if name in brief.models else None,
                )
                for name, model in models.items()
            },
        )


def _failures(model: ServedModel) -> dict[int, str]:
    failures = {number: version.failure for number, version in model.versions.items() if version.failure}
    if model.route.live_version not in model.versions:
        failures[model.route.live_version] = "The snapshot has no folder for it."
    return failures


def _describe_failure(name: str, version: int, why: str, serving: int | None) -> str:
    instead = "No version is serving." if serving is None else f"Version {serving} is serving."
    return f'Version {version} of "{name}" did not load: {why.strip().rstrip(".")}. {instead}'


def _version_status(version: Version, count: Count) -> VersionStatus:
    loaded = [copy for copy in version.copies if copy.loaded]
    return VersionStatus(
        tier=Tier.HOT if any(copy.on_gpu for copy in loaded) else Tier.WARM if loaded else Tier.COLD,
        lanes=tuple(copy.link.name for copy in loaded),
        memory_mb=version.memory_mb if version.verified else None,
        calls=count.calls,
        errors=count.failed,
        mean_ms=1000 * count.seconds / count.calls if count.calls else None,
    )


def _lane_status(link: Link) -> LaneStatus:
    loaded = [copy for copy in link.copies.values() if copy.loaded]
    idle_gpu = link.room.gpu_memory_mb and loaded and not any(copy.on_gpu for copy in loaded)
    notes = [
        f"Version {copy.version.number} of {copy.version.name}: {copy.fallback}"
        for copy in loaded
        if copy.fallback
    ]
    if idle_gpu and not notes:
        notes = ["ONNX Runtime cannot use this node's GPU. Install onnxruntime-gpu there."]
    return LaneStatus(
        name=link.name,
        node=link.room.node,
        pid=link.room.pid,
        scene_id=link.scene_id,
        models=len(loaded),
        memory_mb=sum(copy.memory_mb for copy in loaded),
        note=" ".join(notes[:_MOST_NOTES]),
    )
