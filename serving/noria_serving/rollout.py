"""Brings a model to what its route asks for: load, warm up and verify, then swap, then drain."""

import asyncio

from noria_serving.models import ServedModel
from noria_serving.pool.lanes import Lanes
from noria_serving.shadows import Shadow
from noria_serving.versions import Version


async def settle(model: ServedModel, lanes: Lanes) -> None:
    async with model.settling:
        before, traffic = model.active(), model.route.traffic
        wanted = model.versions.get(model.route.live_version)
        # A version that was sound once is loaded before it takes over, or its first callers would wait.
        if wanted and wanted is not model.live and not model.unloaded:
            await lanes.load(wanted)
        model.live = await _first_sound(_candidates(model), lanes)
        model.canaries = [
            (percentage, version)
            for number, percentage in traffic.canary.items()
            if (version := await _first_sound([model.versions.get(number)], lanes))
        ]
        shadowed = await _first_sound([model.versions.get(traffic.shadow or 0)], lanes)
        if shadowed is not (model.shadow and model.shadow.version) or model.live not in before:
            model.shadow = Shadow(shadowed) if shadowed else None
        active = model.active()
        for version in {*before, *model.versions.values()}:
            version.pinned = model.kept and version in active
            if version in before and version not in active:
                lanes.unload(version)
        while model.untried:
            await _first_sound([model.untried.pop()], lanes)
        await _place(model, lanes)


def is_settled(model: ServedModel) -> bool:
    """False also when a version that failed is due to be tried again."""
    route, active = model.route, model.active()
    asked = [
        model.versions.get(n) for n in (route.live_version, *route.traffic.canary, route.traffic.shadow or 0)
    ]
    if any(version and version not in active and not version.is_resting for version in asked):
        return False
    if model.unloaded:
        return not any(version.copies for version in model.versions.values())
    return all(version.pinned == model.kept and (version.copies or not model.kept) for version in active)


def _candidates(model: ServedModel) -> list[Version | None]:
    """The live version; failing that, what already serves, or the newest earlier one that loads."""
    wanted = model.route.live_version
    earlier = sorted((number for number in model.versions if number < wanted), reverse=True)
    return [model.versions.get(wanted), model.live, *map(model.versions.get, earlier)]


async def _first_sound(versions: list[Version | None], lanes: Lanes) -> Version | None:
    for version in versions:
        if version and (version.verified or await lanes.load(version)):
            return version
    return None


async def _place(model: ServedModel, lanes: Lanes) -> None:
    if model.unloaded:
        for version in model.versions.values():
            lanes.unload(version)
        return
    for version in model.active():
        await asyncio.gather(*(lanes.load_into(link, version) for link in lanes.own(model.scene_id)))
        if model.kept and not version.answering:
            await lanes.load(version)
