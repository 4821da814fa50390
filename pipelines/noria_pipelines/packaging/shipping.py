"""Copies the runtime's source beside a model, so that the model opens where Noria is not installed."""

import ast
import hashlib
import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path, PurePosixPath

from noria_components.runtime import Manifest

_RUNTIME = "noria_components/runtime"
_SHIPPED = ("noria_components", "noria_core")
_IMPORT = re.compile(rf"^(\s*from )((?:{'|'.join(_SHIPPED)})\b)".encode(), re.MULTILINE)


def ship_runtime(folder: Path, wrapper: str, wrapper_name: str) -> Path:
    """Write the runtime as a package in `folder`, and return it. The `wrapper` module is copied beside it.

    The package is named after its content. So it never shadows an installed Noria, and models of different
    releases share a process with each on its own runtime.
    """
    digest = hashlib.sha256(repr(sorted(runtime_sources().items())).encode()).hexdigest()
    package = f"noria_runtime_{digest[:12]}"
    for path, content in (runtime_as(package) | {wrapper_name: wrapper_for(package, wrapper)}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder / package


def runtime_as(package: str) -> dict[str, bytes]:
    """The runtime's files by path, moved into `package`, which may be inside another."""
    top, moved = PurePosixPath(*package.split(".")), {}
    for path, content in runtime_sources().items():
        moved[str(top / path)] = _importing_from(package, content) if path.endswith(".py") else content
        for parent in PurePosixPath(path).parents:
            moved.setdefault(str(top / parent / "__init__.py"), b"")
    return moved


def wrapper_for(package: str, wrapper: str) -> bytes:
    return _importing_from(
        package, _resource(f"noria_pipelines/packaging/wrappers/{wrapper}.py").read_bytes()
    )


def releases_for(manifest: Manifest, *more: str) -> dict[str, str]:
    """What the runtime needs for this model, and `more`, with the installed releases."""
    return {name: version(name).partition("+")[0] for name in sorted({*manifest.requirements, *more})}


def pinned_requirements(manifest: Manifest, *more: str) -> list[str]:
    return [f"{name}=={release}" for name, release in releases_for(manifest, *more).items()]


@cache
def runtime_sources() -> Mapping[str, bytes]:
    """All that its package holds, and the modules of Noria that those import."""
    sources, waiting = {}, list(_files_below(_RUNTIME))
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources[path] = _resource(path).read_bytes()
            waiting += _imported_by(sources[path]) if path.endswith(".py") else ()
    return sources


def _files_below(folder: str) -> Iterator[str]:
    for entry in _resource(folder).iterdir():
        if not entry.name.startswith((".", "__pycache__")):
            path = f"{folder}/{entry.name}"
            yield from _files_below(path) if entry.is_dir() else [path]


def _imported_by(source: bytes) -> list[str]:
    modules = [
        f"{module}{inside}".replace(".", "/")
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and (module := node.module or "").partition(".")[0] in _SHIPPED
        for inside in ("", *(f".{name.name}" for name in node.names))
    ]
    return [f"{module}.py" for module in modules if "/" in module and _resource(f"{module}.py").is_file()]


def _resource(path: str) -> Traversable:
    package, _, inside = path.partition("/")
    return files(package).joinpath(inside)


def _importing_from(package: str, source: bytes) -> bytes:
    return _IMPORT.sub(rf"\g<1>{package}.\2".encode(), source)
