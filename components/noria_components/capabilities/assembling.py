"""Fills an adapter's folder from what its makers published. A guest can run it too."""

import shutil
import tempfile
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

from noria_core.errors import NoriaError


def assemble(found: Mapping[str, str | None], prepare: str | None, weights: str) -> None:
    """`found` has each published file's place, by its path. One without a place is in its makers' package."""
    with tempfile.TemporaryDirectory() as scratch:
        for path, place in found.items():
            (link := Path(scratch, path)).parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(place or _in_package(path))
        if prepare:
            resolve_name(prepare)(Path(scratch), Path(weights))
        else:
            shutil.copytree(scratch, weights, copy_function=shutil.copyfile, dirs_exist_ok=True)


def _in_package(path: str) -> Path:
    package, _, inside = path.partition("/")
    spec = find_spec(package)
    for folder in (spec and spec.submodule_search_locations) or ():
        if (file := Path(folder, inside)).is_file():
            return file
    raise NoriaError(f"The package {package} has no file {inside}. Install the release that its extra names.")
