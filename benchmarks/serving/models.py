"""The benchmark's models, built without a search so that every server can run the same weights."""

import base64
import hashlib
import io
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from noria_components.embeddings.encoders import PHOTOS
from noria_components.embeddings.store import encoder_files
from noria_components.runtime.embedding import Embedder
from noria_components.runtime.manifest import CategoryStep, Manifest, Member, NumberStep, Output
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Column

TREES = 300
ROWS = 1000
IMAGES = 200


@dataclass(frozen=True)
class Churn:
    folder: Path
    rows: list[dict[str, Any]]
    """As the gateway takes them."""
    numbers: list[list[float]]
    """The same, with categories already coded, as the peers take them."""


def churn(data: Path, folder: Path) -> Churn:
    frame = (
        pd.read_csv(data / "tables" / "telco_churn.csv", na_values=" ").dropna().drop(columns="customerID")
    )
    churned = frame.pop("Churn") == "Yes"
    levels = {name: tuple(frame[name].unique()) for name in frame.select_dtypes(exclude="number")}
    codes = {
        name: frame[name].map(dict(zip(each, range(1, 99), strict=False))) for name, each in levels.items()
    }
    numbers = frame.assign(**codes).to_numpy(float)
    booster = lightgbm.train(
        {"objective": "binary", "verbose": -1}, lightgbm.Dataset(numbers, churned), TREES
    )
    rows = json.loads(frame.head(ROWS).to_json(orient="records"))
    _write(
        folder,
        {"trees.txt": booster.model_to_string().encode()},
        kind=CLASSIFICATION,
        inputs=[Column(name=name, type="category" if name in levels else "number") for name in frame],
        classes=("No", "Yes"),
        example=rows[0],
        preprocessing=[
            CategoryStep(column=name, levels=levels[name], coded=len(levels[name]))
            if name in levels
            else NumberStep(column=name)
            for name in frame
        ],
        members=[
            Member(
                algorithm="lightgbm", weight=1, format="trees", file="trees.txt", output=Output(offset=(0,))
            )
        ],
    )
    return Churn(folder, rows, numbers[:ROWS].tolist())


def numbered(source: Path, folder: Path, number: int) -> Path:
    """A copy whose value lies within 50 of 1000 times the number, so that an answer shows who gave it."""
    shutil.copytree(source, folder)
    manifest = json.loads((source / "manifest.json").read_bytes()) | {"kind": REGRESSION, "classes": []}
    manifest["members"][0]["output"]["offset"] = [1000 * number]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def land_use(data: Path, folder: Path) -> list[bytes]:
    """ResNet-18 at 224 pixels, with a head fitted to EuroSAT. Gives images that it was not fitted to."""
    with ZipFile(data / "images" / "eurosat.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(".jpg")]
        names = np.random.default_rng(0).permutation(names)[: 2 * IMAGES].tolist()
        images = [archive.read(name) for name in names]
    files, step = encoder_files(PHOTOS), PHOTOS.step("file")
    vectors = list(map(Embedder(step, files), images[:IMAGES]))
    head = LogisticRegression(C=100).fit(vectors, [name.partition("/")[0] for name in names[:IMAGES]])
    np.save(weight := io.BytesIO(), np.ascontiguousarray(head.coef_.T))
    output = Output(offset=head.intercept_.tolist())
    _write(
        folder,
        files | {"head.npy": weight.getvalue()},
        kind="image-classification",
        inputs=[Column(name="file", type="text")],
        classes=head.classes_.tolist(),
        example={"file": base64.b64encode(images[0]).decode()},
        preprocessing=[step],
        members=[Member(algorithm="linear", weight=1, format="linear", file="head.npy", output=output)],
    )
    return images[IMAGES:]


def _write(folder: Path, files: dict[str, bytes], **fields: Any) -> None:
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    (folder / "manifest.json").write_text(Manifest(target="y", files=digests, **fields).model_dump_json())
