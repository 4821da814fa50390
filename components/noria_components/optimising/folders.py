"""Opens and copies a model folder for one provider."""

from pathlib import Path

from noria_components.runtime import Manifest, Model
from noria_components.runtime.model import read_folder
from noria_components.training.model_folder import write_folder
from noria_core.errors import Refusal
from noria_core.model_folders import MANIFEST_FILE


def manifest_in(folder: Path) -> Manifest:
    return Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())


def has_networks(manifest: Manifest) -> bool:
    return bool(manifest.networks)


def size_bytes(folder: Path) -> int:
    """Without what lies beside the model, such as a training's report."""
    return sum((folder / name).stat().st_size for name in (MANIFEST_FILE, *manifest_in(folder).files))


def open_on(folder: Path, provider: str | None, gpu_memory_mb: int = 0) -> Model:
    """Unlike a served model, it does not fall back to the CPU."""
    model = Model(*_placed(folder, provider), gpu_memory_mb)
    if model.fallback:
        raise Refusal(model.fallback.partition(". ")[2])
    return model


def copy_for(folder: Path, provider: str | None, target: Path) -> None:
    write_folder(target, *_placed(folder, provider))


def _placed(folder: Path, provider: str | None) -> tuple[Manifest, dict[str, bytes]]:
    manifest, files = read_folder(folder)
    return manifest.model_copy(update={"provider": provider}), files
