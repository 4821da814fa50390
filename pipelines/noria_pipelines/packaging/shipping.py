"""Copies the runtime's source beside a model, so that the model opens where Noria is not installed."""

import hashlib
import re
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path, PurePosixPath

from noria_components.runtime import Manifest

_IMPORT = re.compile(r"^(\s*from )(noria_(?:components|core)\.)", re.MULTILINE)
_BESIDE_THE_RUNTIME = ("noria_components/tables/schema.py", "noria_core/errors.py", "noria_core/records.py")


def ship_runtime(folder: Path, wrapper: str, wrapper_name: str) -> Path:
    """Write the runtime as a package in `folder`, and return it. The `wrapper` module is copied beside it.

    The package is named after its content. So it never shadows an installed Noria, and models of different
    releases share a process with each on its own runtime.
    """
    sources = _runtime_sources()
    digest = hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()
    package = folder / f"noria_runtime_{digest[:12]}"
    for path, source in sources.items():
        (package / path).parent.mkdir(parents=True, exist_ok=True)
        (package / path).write_text(_importing_from(package.name, source), encoding="utf-8")
        for parent in PurePosixPath(path).parents:
            (package / parent / "__init__.py").touch()
    source = _read(f"noria_pipelines/packaging/wrappers/{wrapper}.py")
    (folder / wrapper_name).write_text(_importing_from(package.name, source), encoding="utf-8")
    return package


def pinned_requirements(manifest: Manifest, *more: str) -> list[str]:
    """What the runtime needs for this model, and `more`, at the installed releases."""
    return [f"{name}=={version(name).partition('+')[0]}" for name in sorted({*manifest.requirements, *more})]


def _runtime_sources() -> dict[str, str]:
    modules = files("noria_components.runtime").iterdir()
    runtime = [f"noria_components/runtime/{file.name}" for file in modules if file.name.endswith(".py")]
    return {path: _read(path) for path in (*runtime, *_BESIDE_THE_RUNTIME)}


def _read(path: str) -> str:
    package, _, inside = path.partition("/")
    return files(package).joinpath(inside).read_text(encoding="utf-8")


def _importing_from(package: str, source: str) -> str:
    return _IMPORT.sub(rf"\1{package}.\2", source)
