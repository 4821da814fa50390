"""A model with members, opened up: its features, its scores, and a copy of its folder with other members."""

from array import array
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from noria_components.runtime.manifest import Manifest, Matrix
from noria_components.runtime.rows import RowEncoder, Rows
from noria_components.training.model_folder import write_folder


class Source:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.manifest = manifest
        self.files = {name: (folder / name).read_bytes() for name in manifest.files}
        self._encoder = RowEncoder(manifest, self.files, 0)
        self.widths = self._encoder.widths(manifest.example)

    def features(self, rows: Rows) -> Matrix:
        return np.frombuffer(array("d", self._encoder.encode(rows, 0, []))).reshape(-1, sum(self.widths))

    def write(self, folder: Path, weights: Mapping[str, bytes], **changes: Any) -> Path:
        """These files take the place of its members'."""
        replaced = {member.file for member in self.manifest.all_members}
        kept = {name: content for name, content in self.files.items() if name not in replaced}
        write_folder(folder, self.manifest.model_copy(update=changes), {**kept, **weights})
        return folder
