"""Opens a model folder and answers rows with it."""

import contextlib
import hashlib
import json
import reprlib
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol
from zipfile import BadZipFile

import numpy as np
from pydantic import ValidationError

from noria_components.runtime.answers import Answer, answering
from noria_components.runtime.ensemble import Ensemble
from noria_components.runtime.explanation import Explainer
from noria_components.runtime.manifest import FORMAT_VERSION, Manifest, Matrix
from noria_components.runtime.providers import CUDA
from noria_components.runtime.routing import Router
from noria_components.runtime.rows import RowEncoder, Rows
from noria_components.runtime.sessions import preferring
from noria_components.runtime.values import InputError
from noria_core.errors import Refusal
from noria_core.model_folders import MANIFEST_FILE

__all__ = ["Answer", "Model", "Predictor", "checked_manifest", "load_model", "read_folder"]

_ROWS_AT_ONCE = 512
_CAPABILITIES = "noria_components.capabilities.predictor"


class Predictor(Protocol):
    """Answers for a manifest's `head`. It is made as `Predictor(manifest, files)`, and threads share it.

    One that takes files, or is `deep`, also gets `gpu_memory_mb`, and has `on_gpu`.
    """

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        """One answer per row, in order, or `InputError`. It gets at least one row, and each is a mapping."""


class Model:
    """Safe to share between threads. On a CPU, a row's answer alone and in a batch are equal to the bit.

    Those of an imported graph are equal but for rounding.
    """

    def __init__(self, manifest: Manifest, files: Mapping[str, bytes] | Path, gpu_memory_mb: int = 0) -> None:
        """A capability opens its weights itself, so it gets their folder."""
        self.manifest = manifest
        self.on_gpu = False
        self.predictor: Predictor | None = None
        with preferring(manifest.provider, gpu_memory_mb) as placing:
            if isinstance(files, Path):
                # As text: a copy of this runtime has no adapters, and uses those of an installed Noria.
                self.predictor = import_module(_CAPABILITIES).Predictor(manifest, files)
                self.on_gpu = placing.provider == CUDA
            else:
                self._open(manifest, files, gpu_memory_mb)
        # Where its networks run, if it has any, and why that is not where it prefers.
        self.provider, self.fallback = placing.provider, placing.fallback

    def _open(self, manifest: Manifest, files: Mapping[str, bytes], gpu_memory_mb: int) -> None:
        if manifest.head:
            package = import_module(f"{__package__}.{manifest.head.predictor}")
            predictor = package.Predictor(manifest, files, *([gpu_memory_mb] if manifest.embeds else []))
            self.predictor, self.on_gpu = predictor, manifest.embeds and predictor.on_gpu
            return
        self._answers = answering(manifest)
        self._encoder = RowEncoder(manifest, files, gpu_memory_mb)
        self._ensemble: Ensemble | Router = (
            Router(manifest, manifest.routing, files)
            if manifest.routing
            else Ensemble(manifest.members, files, manifest.recall)
        )
        self.on_gpu = self._encoder.on_gpu

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        """One answer per row, in order. `unseen` counts, per column, categories that training never saw."""
        if self.predictor:
            return self.predictor.predict(_shaped(rows), unseen) if rows else []
        answers: list[Answer] = []
        novel: list[str] = []
        for done in range(0, len(rows), _ROWS_AT_ONCE):
            batch = rows[done : done + _ROWS_AT_ONCE]
            features = array("d", self._encoder.encode(batch, done, novel))
            answers += self._answers(self._ensemble.scores(features, len(batch)))
        if novel and unseen is not None:
            unseen.update(novel)
        return answers

    def explain(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        """As `predict`, and each answer has an `explanation`: a `baseline` and each column's `contributions`.

        Together they add up to the value, or to the probability of the label.
        """
        if not (most := self.manifest.explained_rows):
            raise InputError(self.manifest.unexplained())
        if len(rows) > most:
            raise InputError(f"This model explains up to {most} rows at once. Send them in several calls.")
        return [
            answer | {"explanation": self._explanation(row, answer.get("label"))}
            for row, answer in zip(rows, self.predict(rows, unseen), strict=True)
        ]

    def _explanation(self, row: Mapping[str, Any], label: str | None) -> dict[str, Any]:
        baseline, shares = self._explainer(self._features([row])[0], partial(self._explained_scores, label))
        columns = (step.column for step in self.manifest.preprocessing)
        return {"baseline": baseline, "contributions": dict(zip(columns, shares, strict=True))}

    def _explained_scores(self, label: str | None, features: Matrix) -> list[float]:
        answers = self._answers(self._ensemble.scores(array("d", features.tobytes()), len(features)))
        return [answer["value"] if label is None else answer["probabilities"][label] for answer in answers]

    @cached_property
    def _explainer(self) -> Explainer:
        background = self.manifest.background or (self.manifest.example,)
        return Explainer(self._features(background), self._encoder.widths(background[0]))

    def _features(self, rows: Rows) -> Matrix:
        return np.array(self._encoder.encode(rows, 0, []), dtype=np.float64).reshape(len(rows), -1)


def _shaped(rows: Rows) -> Rows:
    for number, row in enumerate(rows, 1):
        if type(row) is not dict and not isinstance(row, Mapping):
            raise InputError(f"Row {number} must map column names to values, but is {reprlib.repr(row)}.")
    return rows


def load_model(folder: Path | str, gpu_memory_mb: int = 0) -> Model:
    """Open a model folder, and prove on its example that it answers.

    With `gpu_memory_mb`, a deep network runs on CUDA within that limit, if ONNX Runtime offers it.
    """
    return _loaded(folder, *_contents(Path(folder)), gpu_memory_mb)


def _loaded(folder: Path | str, manifest: Manifest, files: dict[str, bytes], gpu_memory_mb: int = 0) -> Model:
    with _undamaged(folder):
        model = Model(manifest, Path(folder) if manifest.capability else files, gpu_memory_mb)
        model.predict([manifest.example])
    return model


def checked_manifest(folder: Path) -> Manifest:
    """Of a folder that loads. A capability is large and has been proved, so only its checksums are read."""
    manifest, files = _contents(folder)
    return manifest if manifest.capability else _loaded(folder, manifest, files).manifest


def read_folder(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    """The manifest and the checked files. None of them is opened."""
    manifest, files = _contents(folder)
    if manifest.capability:
        raise Refusal(f'"{manifest.capability.name}" is a capability, and is only installed and called.')
    return manifest, files


def _contents(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    """A capability's files are checked, and not kept."""
    if not (folder / MANIFEST_FILE).is_file():
        raise Refusal(f"{folder} is not a model folder: it has no {MANIFEST_FILE}.")
    with _undamaged(folder):
        manifest = _read_manifest(folder)
        if not manifest.capability:
            return manifest, {name: _read_file(folder / name, sha) for name, sha in manifest.files.items()}
        for name, sha in manifest.files.items():
            with (folder / name).open("rb") as file:
                _require_digest(name, hashlib.file_digest(file, "sha256").hexdigest(), sha)
        return manifest, {}


@contextlib.contextmanager
def _undamaged(folder: Path | str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, BadZipFile, InputError) as error:
        raise Refusal(
            f"The model in {folder} is damaged: {_cause(error)}. Copy or train it again."
        ) from error


def _read_manifest(folder: Path) -> Manifest:
    document = json.loads((folder / MANIFEST_FILE).read_bytes())
    version = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise Refusal(
            f"The model in {folder} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade Noria."
        )
    return Manifest.model_validate(document)


def _read_file(file: Path, digest: str) -> bytes:
    # LightGBM's parser can crash the process on a file that was cut short.
    content = file.read_bytes()
    _require_digest(file.name, hashlib.sha256(content).hexdigest(), digest)
    return content


def _require_digest(name: str, found: str, wanted: str) -> None:
    if found != wanted:
        raise ValueError(f"{name} does not match its checksum")


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{MANIFEST_FILE} is wrong at {'.'.join(map(str, first['loc'])) or 'the top'} ({first['msg']})"
    if isinstance(error, json.JSONDecodeError):
        return f"{MANIFEST_FILE} is not JSON"
    if isinstance(error, FileNotFoundError):
        return f"{Path(error.filename).name} is missing"
    return str(error).rstrip(".")
