"""Small real model folders, made without a search, for the tests of serving and packaging."""

import hashlib
import socket

import lightgbm
import numpy as np

from noria_components.runtime.manifest import CategoryStep, DateStep, Manifest, Member, NumberStep, Output
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Column

AGE, PLAN, JOINED = "年龄 (岁)", 'plan, "code"', "joined"
CLASSES = ("NA", "007", "1.0")
ROW = {AGE: 70, PLAN: "2", JOINED: "2024-03-01"}


def write_model(folder, *, classes=CLASSES, offset=0.0):
    """A classifier, or without classes a regressor whose answers are shifted by `offset`."""
    random = np.random.default_rng(0)
    features = np.c_[random.uniform(0, 90, 300), random.integers(1, 4, 300), random.uniform(0, 30, (300, 5))]
    target = (features[:, 0] // 30 + features[:, 1]) % 3
    objective = {"objective": "multiclass", "num_class": 3} if classes else {"objective": "regression"}
    booster = lightgbm.train(
        objective | {"verbose": -1, "num_threads": 1}, lightgbm.Dataset(features, target), 20
    )
    trees = booster.model_to_string().encode()
    output = Output(offset=(offset,) * (len(classes) or 1))
    manifest = Manifest(
        kind=CLASSIFICATION if classes else REGRESSION,
        target="y",
        inputs=(
            Column(name=AGE, type="number"),
            Column(name=PLAN, type="category"),
            Column(name=JOINED, type="datetime"),
        ),
        classes=classes,
        example={AGE: 40.0, PLAN: "1", JOINED: "2024-01-15"},
        preprocessing=(
            NumberStep(column=AGE),
            CategoryStep(column=PLAN, levels=("1", "2", "03"), coded=3),
            DateStep(column=JOINED),
        ),
        members=(Member(algorithm="lightgbm", weight=1, format="trees", file="trees.txt", output=output),),
        files={"trees.txt": hashlib.sha256(trees).hexdigest()},
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "trees.txt").write_bytes(trees)
    (folder / "manifest.json").write_text(manifest.model_dump_json(), encoding="utf-8")
    return folder


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
