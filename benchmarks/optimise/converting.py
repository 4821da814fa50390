"""Counts the rows whose class changes when a model is imported or converted, with nothing quantised.

The tables with classes give the test rows. For trees, each test row is also asked with one number moved onto
a threshold of that column, and to the numbers next to it, in double and in single precision.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import skops.io
import torch
import xgboost
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from benchmarks.automl.tables import Case, read_cases, requests
from benchmarks.figures import Figure, at_most
from benchmarks.optimise.teachers import as_frames, teacher
from noria_components.algorithms.tree_edges import thresholds_of
from noria_components.algorithms.tree_reading import read_trees
from noria_components.importing.importing import import_model
from noria_components.importing.records import ImportOptions
from noria_components.optimising.tables.member_graphs import convert
from noria_components.optimising.tables.source import Source
from noria_components.runtime import Model, load_model
from noria_components.runtime.arrays import load_arrays
from noria_components.training.evaluation import rows_of

Cuts = dict[str, Any]  # By column, its thresholds.
Asked = Callable[[pd.DataFrame], Any]  # The class of each row, by its name.
Pair = tuple[str, Asked, Model, pd.DataFrame, Cuts]

_MOVED_ROWS, _MOST_LEVELS = 2000, 100
# These libraries' models take numbers alone.
_NUMERIC_TABLES = ("wine_quality_red", "bank_marketing")


def on_thresholds(frame: pd.DataFrame, cuts: Cuts) -> pd.DataFrame:
    random, parts = np.random.default_rng(0), []
    cuts = {name: np.array([one for one in some if abs(one) < 1e30]) for name, some in cuts.items()}
    for name in (names := [name for name, some in cuts.items() if len(some)]):
        some = frame.sample(_MOVED_ROWS // len(names), replace=True, random_state=random)
        exact = random.choice(cuts[name], len(some))
        beside = [
            np.nextafter(exact.astype(kind), kind(way))
            for kind in (float, np.float32)
            for way in (-1e38, 1e38)
        ]
        parts += [some.assign(**{name: values.astype(float)}) for values in (exact, *beside)]
    return pd.concat(parts, ignore_index=True) if parts else frame.head(0)


def labels(model: Model, frame: pd.DataFrame) -> list[str]:
    return [answer["label"] for answer in model.predict(rows_of(frame))]


def as_onnx(folder: Path, scratch: Path) -> Model:
    return load_model(convert(Source(folder, load_model(folder).manifest), scratch / "onnx"))


def imported(file: Path, frame: pd.DataFrame, classes: Any) -> Model:
    options = ImportOptions(columns=tuple(frame), classes=tuple(classes))
    report = import_model(file, options, file.with_name("imported"), may_run_code=True)
    if report.served_as == "guest":
        raise SystemExit(f"{file.name} was not converted: {report.warnings}")
    return load_model(file.with_name("imported"))


def ensembles(case: Case, scratch: Path) -> Iterator[Pair]:
    folder, _ = teacher(case)
    model = load_model(folder)
    source, trees = Source(folder, model.manifest), []
    for member in model.manifest.members:
        if member.format in ("trees", "forest"):
            content = source.files[member.file]
            text = load_arrays(content)["trees"].tobytes() if member.format == "forest" else content
            trees += read_trees(text.decode()).trees
    found = thresholds_of(trees, sum(source.widths))
    starts = zip(model.manifest.preprocessing, accumulate(source.widths, initial=0), strict=False)
    cuts = {step.column: found[start] for step, start in starts if step.step == "number"}
    frame = pd.DataFrame(requests(model, case.held))
    yield "Noria's ensembles as ONNX", lambda rows: labels(model, rows), as_onnx(folder, scratch), frame, cuts


def boosters(case: Case, scratch: Path) -> Iterator[Pair]:
    known, target, held = as_frames(case)
    texts = [name for name in known.select_dtypes("category") if known[name].nunique() > _MOST_LEVELS]
    known, held = known.drop(columns=texts), held.drop(columns=texts)
    numbers, (codes, classes) = set(known.select_dtypes("number")), target.factorize(sort=True)

    first = lightgbm.LGBMClassifier(verbosity=-1).fit(known, target)
    first.booster_.save_model(scratch / "model.txt")
    found = thresholds_of(read_trees(first.booster_.model_to_string()).trees, known.shape[1])
    cuts = {name: some for name, some in zip(known, found, strict=True) if name in numbers}
    yield "LightGBM, imported", first.predict, imported(scratch / "model.txt", known, classes), held, cuts
    yield "LightGBM, imported, as ONNX", first.predict, as_onnx(scratch / "imported", scratch), held, cuts

    second = xgboost.XGBClassifier(enable_categorical=True).fit(known, codes)
    second.save_model(scratch / "model.ubj")
    cuts = defaultdict(list)
    for name, bound in re.findall(r"\[([^\]<]+)<([^\]]+)\]", "".join(second.get_booster().get_dump())):
        cuts[name].append(float(np.float32(bound)))
    model = imported(scratch / "model.ubj", known, classes)
    yield "XGBoost, imported", lambda rows: classes[second.predict(rows)], model, held, cuts


def others(case: Case, scratch: Path) -> Iterator[Pair]:
    if case.name not in _NUMERIC_TABLES:
        return
    known, target, held = (
        one if one.ndim == 1 else one.select_dtypes("number").astype(float) for one in as_frames(case)
    )
    for forest in (
        RandomForestClassifier(51, random_state=0),
        GradientBoostingClassifier(n_estimators=30, random_state=0),
    ):
        skops.io.dump(forest.fit(known, target), scratch / "model.skops")
        trees = [one.tree_ for one in np.ravel(forest.estimators_)]
        cuts = {
            name: np.concatenate([one.threshold[one.feature == at] for one in trees])
            for at, name in enumerate(known)
        }
        yield (
            "scikit-learn's trees, imported",
            forest.predict,
            imported(scratch / "model.skops", known, forest.classes_),
            held,
            cuts,
        )

    codes, classes = target.factorize(sort=True)
    network = perceptron(tensor(known), torch.tensor(codes))
    program = torch.export.export(
        network, (tensor(known)[:4],), dynamic_shapes=({0: torch.export.Dim("rows")},)
    )
    torch.export.save(program, scratch / "model.pt2")
    model = imported(scratch / "model.pt2", known, classes)
    yield (
        "a PyTorch network, imported",
        lambda rows: classes[network(tensor(rows)).argmax(1).numpy()],
        model,
        held,
        {},
    )


def tensor(frame: pd.DataFrame) -> torch.Tensor:
    return torch.tensor(frame.to_numpy(np.float32))


def perceptron(inputs: torch.Tensor, codes: torch.Tensor) -> torch.nn.Module:
    torch.manual_seed(0)
    nn, width = torch.nn, inputs.shape[1]
    network = nn.Sequential(
        nn.BatchNorm1d(width), nn.Linear(width, 64), nn.GELU(), nn.Linear(64, int(codes.max()) + 1)
    )
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(200):
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(inputs), codes).backward()
        optimiser.step()
    return network.eval()


def measure(data: Path, scratch: Path) -> list[Figure]:
    asked, changed = Counter[str](), Counter[str]()
    for case in (one for one in read_cases(data) if one.entry["task"] != "regression"):
        for pairs in (ensembles, boosters, others):
            for name, source, model, frame, cuts in pairs(case, scratch):
                for which, rows in (("test rows", frame), ("rows on thresholds", on_thresholds(frame, cuts))):
                    if len(rows):
                        asked[f"{name}: {which}"] += len(rows)
                        changed[f"{name}: {which}"] += int(
                            np.sum(np.array(source(rows)) != labels(model, rows))
                        )
    return [
        one
        for name in asked
        for one in (Figure(name, asked[name]), at_most(f"{name}, changed", changed[name], 0))
    ]
