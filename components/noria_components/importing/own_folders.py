"""Imports a model folder of Noria's, alone or inside one of its exports."""

import json
import shutil
from contextvars import copy_context
from pathlib import Path

from noria_components.importing.finding import only_file
from noria_components.importing.protocol import Converted, Found, Request
from noria_components.importing.records import ImportOptions
from noria_components.tables.wording import printable
from noria_core.errors import Refusal
from noria_core.model_folders import CAPABILITY_FILE, MANIFEST_FILE

_LONGEST_MANIFEST = 50_000_000


class Noria:
    def find(self, source: Path) -> Found | None:
        if not source.is_dir() or not (file := only_file(source, _is_manifest)):
            return None
        try:
            return Found(file.parent, runs_code=json.loads(file.read_bytes()).get("environment") is not None)
        except (ValueError, AttributeError, RecursionError):
            return Found(file.parent)

    def convert(self, request: Request) -> Converted:
        from noria_components.algorithms.tree_reading import check_served
        from noria_components.runtime import load_model
        from noria_components.runtime.trees import CHECK_TREES

        if (
            request.options.model_copy(update={"format": None, "kind": None, "target": None})
            != ImportOptions()
        ):
            raise Refusal(f"{request.name} is Noria's own, and names its columns and classes itself.")
        if (request.path / CAPABILITY_FILE).exists():
            raise Refusal(f"{request.name} is a capability. Install it with `noria capabilities install`.")
        for file in filter(Path.is_file, request.path.iterdir()):
            _require_harmless(file)
        # A checksum says only that the files are those of the manifest, which came with them.
        (checking := copy_context()).run(CHECK_TREES.set, check_served)
        try:
            manifest = checking.run(load_model, request.path).manifest
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(request.path), request.name)) from refusal
        if manifest.features:
            raise Refusal(f"{request.name} looks up feature sets, which stay in the workspace that has them.")
        if request.options.kind not in (None, manifest.kind):
            raise Refusal(
                f"{request.name} was trained for {manifest.kind}, and not for {request.options.kind}."
            )
        for name in (MANIFEST_FILE, *manifest.files):
            shutil.copyfile(request.path / name, request.out / name)
        return Converted("Noria", "guest" if manifest.environment else "native")


def _require_harmless(file: Path) -> None:
    """A manifest may call a network anything, so every file that reads as one is checked as one."""
    from noria_components.inspecting.reading import holds_graph, parse, require_runnable

    if holds_graph(content := file.read_bytes()):
        require_runnable(parse(content, name := printable(file.name)), name)


def _is_manifest(file: Path) -> bool:
    is_named = file.name == MANIFEST_FILE and file.stat().st_size <= _LONGEST_MANIFEST
    return is_named and b'"format_version"' in file.read_bytes()
