"""Capabilities for the benchmarks. Each is installed once, under build/: delete its folder to renew it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from noria_components.capabilities.folder import facts_of, write_folder
from noria_components.capabilities.records import Capability
from noria_components.capabilities.registry import capability_named, remember
from noria_components.runtime import Manifest, Model, load_model

FOLDER = Path("build/capabilities")


def folder_of(capability: str | Capability, weights: Path | None = None) -> Path:
    card = capability_named(capability) if isinstance(capability, str) else capability
    remember(card)
    if not _is_current(folder := FOLDER / card.name, card):
        write_folder(card, folder, weights)
    return folder


def model_of(capability: str | Capability, weights: Path | None = None) -> Model:
    return load_model(folder_of(capability, weights))


def weights_of(model: Model) -> Path:
    """The folder that its adapter got. It lasts as long as the model."""
    return model.predictor.weights


def stock(model: Model, **sections: list[Mapping[str, Any]]) -> None:
    """Put entries on a new model's shelf, with nothing stored."""
    stockist, entries = model.predictor.stockist, [(name, one) for name in sections for one in sections[name]]
    kept = [(at, name, *stockist.derive(name, one), 0.0) for at, (name, one) in enumerate(entries, 1)]
    stockist.restock(kept, [], None)


def _is_current(folder: Path, card: Capability) -> bool:
    if not (file := folder / "manifest.json").exists():
        return False
    stored, now = Manifest.model_validate_json(file.read_bytes()).capability, facts_of(card)
    return (stored.row, stored.model) == (now.row, now.model)
