"""Hand-picked ensembles with a member of every format, which take far less time than a search."""

import io
import time

import numpy as np
import optuna
import pandas as pd
import pytest

from noria_components.algorithms.protocol import Data
from noria_components.optimising.method import Part, Task
from noria_components.optimising.records import OptimiseOptions
from noria_components.runtime import Manifest, load_model
from noria_components.runtime.arrays import save_arrays
from noria_components.runtime.manifest import Member, Output
from noria_components.tables.schema import CLASSIFICATION, REGRESSION
from noria_components.training.model_folder import write_folder
from noria_core.extensions import load_extension

ROWS, PLANS = 300, tuple(f"plan {number}" for number in range(1, 71))


def make_rows():
    random = np.random.default_rng(0)
    numbers, codes = random.integers(-20, 20, (ROWS, 2)) / 10, random.integers(1, 71, ROWS)
    signal = numbers[:, 0] + codes % 2 + 2.1
    numbers[random.random(ROWS) < 0.1, 1] = np.nan
    frame = pd.DataFrame(
        {"fee": numbers[:, 0], "age": numbers[:, 1], "plan": [PLANS[one - 1] for one in codes]}
    )
    return frame, np.column_stack((numbers, codes)), signal


def heads(outputs):
    random, file = np.random.default_rng(1), io.BytesIO()
    np.save(file, random.normal(size=(3, outputs)) / 50)
    kernel = {
        "centre": np.float32([0.1]),
        "landmarks": np.float32([[1, -1, 1]]),
        "start": 0,
        "narrowness": 2.0,
    }
    return {
        "linear": file.getvalue(),
        "kernel": save_arrays(head=np.float32(random.normal(size=(3, outputs))), **kernel),
    }


@pytest.fixture(scope="package")
def ensemble(tmp_path_factory):
    def make(classes, algorithms, **settings):
        frame, features, signal = make_rows()
        target = np.digitize(signal, np.linspace(0, 5, classes + 1)[1:-1]) if classes else signal * 100
        data = Data(features, (0, 0, 71), target, classes, (np.arange(0, ROWS, 3),), member_us=25)
        members, files, outputs = [], {}, len(data.output().offset)
        for name in algorithms:
            if name.endswith(" head"):
                format, output = name.split()[0], Output(offset=(0.0,) * outputs)
                files[file := f"{format}-head"] = heads(outputs)[format]
            else:
                algorithm, looks = load_extension("algorithms", name)(), iter(range(30))
                start = algorithm.starts[int(name == "lightgbm")]
                params = algorithm.suggest(optuna.trial.FixedTrial(start), data)
                fit = algorithm.fit(params, data, lambda looks=looks: next(looks, None) is None).weights
                format, output, files[file := name] = fit.format, fit.output, fit.content
            members.append(
                Member(algorithm=name, weight=1 / len(algorithms), format=format, file=file, output=output)
            )
        if settings.pop("regional", False):
            region = {"value": PLANS[4], "code": 5, "members": [members.pop()]}
            settings["routing"] = {"column": "plan", "feature": 2, "regions": [region]}
        manifest = Manifest(
            kind=CLASSIFICATION if classes else REGRESSION,
            inputs=[{"name": name, "type": "category" if name == "plan" else "number"} for name in frame],
            classes=tuple("abc"[:classes]),
            example={"fee": 0, "age": 0, "plan": None},
            preprocessing=[
                *({"step": "number", "column": name} for name in ("fee", "age")),
                {"step": "category", "column": "plan", "levels": PLANS, "coded": len(PLANS)},
            ],
            members=members,
            files={},
            **settings,
        )
        write_folder(folder := tmp_path_factory.mktemp("ensemble") / "model", manifest, files)
        train, validation = Part(frame[:200]), Part(frame[200:])
        scratch, deadline = tmp_path_factory.mktemp("scratch"), time.monotonic() + 600
        return Task(folder, load_model(folder), train, validation, OptimiseOptions(), scratch, deadline)

    return make
