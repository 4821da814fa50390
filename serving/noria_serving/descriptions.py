"""What the gateway says of a model. It reads the manifest, so a cold model stays cold."""

import asyncio
from typing import Any

from noria_components.runtime.manifest import Manifest
from noria_core.model_folders import MANIFEST_FILE
from noria_serving.models import ServedModel
from noria_serving.versions import Version


async def manifest_of(model: ServedModel, version: Version) -> Manifest:
    try:
        return Manifest.model_validate_json(
            await asyncio.to_thread((version.folder / MANIFEST_FILE).read_bytes)
        )
    except (OSError, ValueError):
        raise model.not_loaded(version.number) from None


def describe(model: ServedModel, version: Version, manifest: Manifest) -> dict[str, Any]:
    facts = manifest.capability
    media = {field.name: field.medium for field in facts.files} if facts else {}
    return {
        "model": model.name,
        "version": version.number,
        "versions": sorted(model.versions),
        "aliases": model.route.traffic.aliases,
        "kind": manifest.kind,
        "target": manifest.target,
        "inputs": [
            {
                "name": column.name,
                "type": (media.get(column.name) if facts else manifest.takes) or column.type,
            }
            | (
                {"type": "tensor", **dict(manifest.tensors[column.name])}
                if column.name in manifest.tensors
                else {}
            )
            | ({"optional": True} if column.name in manifest.optional_columns else {})
            for column in manifest.inputs
        ],
        "classes": manifest.classes,
        "fields": manifest.fields,
        "together": manifest.together,
        "logged": {"sample": model.sample, "days": model.route.logging.days} if model.sample else None,
        "example": {"rows": [manifest.shown_example]},
    } | ({"capability": facts.model_dump(mode="json", exclude={"example"})} if facts else {})
