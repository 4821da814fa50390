"""Vectors by encoder and content. Files are only added, each whole, so jobs share a folder with no lock."""

import secrets
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from noria_components.runtime.embedding import Vectors


class VectorCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, keys: Collection[str]) -> dict[str, Vectors]:
        found: dict[str, Vectors] = {}
        for file in sorted(self._folder.glob("*.npz")):
            # What a damaged file held is computed again.
            with suppress(OSError, ValueError, EOFError, KeyError, BadZipFile), np.load(file) as stored:
                wanted = {key: row for row, key in enumerate(stored["keys"].tolist()) if key in keys}
                if wanted:
                    found.update(zip(wanted, stored["vectors"][list(wanted.values())], strict=True))
        return found

    def add(self, keys: Sequence[str], vectors: Vectors) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / f"{secrets.token_hex(8)}.draft"
        with draft.open("wb") as file:
            np.savez(file, keys=np.array(keys), vectors=vectors)
        draft.replace(draft.with_suffix(".npz"))
