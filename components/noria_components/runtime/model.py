"""Opens a model folder and answers rows with it."""

import hashlib
import json
import math
import reprlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from pydantic import ValidationError

from noria_components.runtime.embedding import Embedder
from noria_components.runtime.explanation import Explainer
from noria_components.runtime.features import Unseen, make_encoder
from noria_components.runtime.linear import Linear
from noria_components.runtime.manifest import FORMAT_VERSION, MANIFEST_FILE, Manifest, Matrix
from noria_components.runtime.network import Network
from noria_components.runtime.trees import Trees
from noria_components.runtime.values import InputError, OversizedImage, TooManyPixels
from noria_core.errors import Refusal

_FORMATS: dict[str, Callable[[bytes], Callable[[Matrix], Matrix]]] = {
    "trees": Trees,
    "network": Network,
    "linear": Linear,
}
_ROWS_AT_ONCE = 512


class Model:
    """Safe to share between threads. A row gets the same answer alone as in a batch, to the last digit."""

    def __init__(self, manifest: Manifest, files: Mapping[str, bytes], gpu_memory_mb: int = 0) -> None:
        self.manifest = manifest
        na = frozenset(token.strip() for token in manifest.na)
        self._encoders = [
            (step.column, make_encoder(step, files, na, gpu_memory_mb)) for step in manifest.preprocessing
        ]
        self.on_gpu = any(isinstance(encode, Embedder) and encode.on_gpu for _, encode in self._encoders)
        self._members = [(member, _FORMATS[member.format](files[member.file])) for member in manifest.members]

    def predict(
        self, rows: Sequence[Mapping[str, object]], unseen: Counter[str] | None = None
    ) -> list[dict[str, Any]]:
        """One answer per row, in order. `unseen` counts, per column, categories that training never saw."""
        answers: list[dict[str, Any]] = []
        novel: list[str] = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = enumerate(rows[start : start + _ROWS_AT_ONCE], start + 1)
            features = np.array([self._encode(row, number, novel) for number, row in batch], dtype=np.float64)
            answers += map(self._answer, self._scores(features).tolist())
        if novel and unseen is not None:
            unseen.update(novel)
        return answers

    def explain(
        self, rows: Sequence[Mapping[str, object]], unseen: Counter[str] | None = None
    ) -> list[dict[str, Any]]:
        """As `predict`, and each answer has an `explanation`: a `baseline` and each column's `contributions`.

        Together they add up to the value, or to the probability of the label.
        """
        if not (most := self.manifest.explained_rows):
            raise InputError(
                f"Only models of tables explain their answers. This one is for {self.manifest.kind}."
            )
        if len(rows) > most:
            raise InputError(f"This model explains up to {most} rows at once. Send them in several calls.")
        answers = self.predict(rows, unseen)
        background = self.manifest.background or (self.manifest.example,)
        explainer = Explainer(
            np.array([self._encode(row, 0, []) for row in background]),
            [len(encode(background[0][column])) for column, encode in self._encoders],
        )
        for row, answer in zip(rows, answers):

            def score(features: Matrix) -> Matrix:
                found = map(self._answer, self._scores(features).tolist())
                return np.array(
                    [a["probabilities"][answer["label"]] if "label" in a else a["value"] for a in found]
                )

            baseline, shares = explainer(np.array(self._encode(row, 0, [])), score)
            answer["explanation"] = {
                "baseline": baseline,
                "contributions": {c: s for (c, _), s in zip(self._encoders, shares)},
            }
        return answers

    def _encode(self, row: Mapping[str, object], number: int, novel: list[str]) -> list[float]:
        if not isinstance(row, Mapping):
            raise InputError(f"Row {number} must map column names to values, but is {reprlib.repr(row)}.")
        features: list[float] = []
        try:
            for column, encode in self._encoders:
                encoded = encode(row[column])
                features += encoded
                if type(encoded) is Unseen:
                    novel.append(column)
        except KeyError:
            names = ", ".join(f'"{name}"' for name, _ in self._encoders if name not in row)
            fix = (
                "Send the image in base64" if self.manifest.takes_images else "Send null for an unknown value"
            )
            raise InputError(f"Row {number} has no column {names}. {fix}.") from None
        except ValueError as error:
            cell = "the file" if isinstance(row[column], bytes) else reprlib.repr(row[column])
            refusal = TooManyPixels if isinstance(error, OversizedImage) else InputError
            raise refusal(f'Row {number}, column "{column}": {cell} {error}.') from None
        return features

    def _scores(self, features: Matrix) -> Matrix:
        first, *others = [member.output.apply(run(features)) * member.weight for member, run in self._members]
        return sum(others, first)

    def _answer(self, scores: list[float]) -> dict[str, Any]:
        classes = self.manifest.classes
        if not classes:
            return {"value": scores[0]}
        logits = [0.0, *scores] if len(classes) == 2 else scores
        top = max(logits)
        odds = [math.exp(logit - top) for logit in logits]
        total = sum(odds)
        probabilities = {name: share / total for name, share in zip(classes, odds, strict=True)}
        return {"label": classes[logits.index(top)], "probabilities": probabilities}


def load_model(folder: Path | str, gpu_memory_mb: int = 0) -> Model:
    """Open a model folder, and prove on its example that it answers."""
    folder = Path(folder)
    if not (folder / MANIFEST_FILE).is_file():
        raise Refusal(f"{folder} is not a model folder: it has no {MANIFEST_FILE}.")
    try:
        manifest = _read_manifest(folder)
        model = Model(
            manifest,
            {name: _read_file(folder / name, sha) for name, sha in manifest.files.items()},
            gpu_memory_mb,
        )
        model.predict([manifest.example])
    except (OSError, ValueError, LookupError, BadZipFile, InputError) as error:
        raise Refusal(
            f"The model in {folder} is damaged: {_cause(error)}. Copy or train it again."
        ) from error
    return model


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
    if hashlib.sha256(content).hexdigest() != digest:
        raise ValueError(f"{file.name} does not match its checksum")
    return content


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{MANIFEST_FILE} is wrong at {'.'.join(map(str, first['loc'])) or 'the top'} ({first['msg']})"
    if isinstance(error, json.JSONDecodeError):
        return f"{MANIFEST_FILE} is not JSON"
    if isinstance(error, FileNotFoundError):
        return f"{Path(error.filename).name} is missing"
    return str(error).rstrip(".")
