"""Writes a model folder from its manifest and its files."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from noria_components.runtime.manifest import Manifest
from noria_core.files import staged_folder
from noria_core.model_folders import MANIFEST_FILE


def write_folder(target: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    """It fills in the manifest's `files`."""
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    with staged_folder(target) as folder:
        for name, content in files.items():
            (folder / name).write_bytes(content)
        described = manifest.model_copy(update={"files": digests})
        (folder / MANIFEST_FILE).write_text(described.model_dump_json(indent=2), encoding="utf-8")
