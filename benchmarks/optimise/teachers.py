"""The ensembles that the parts for tables start from. `BENCH_KEPT=folder` keeps them between runs."""

import os
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.automl.command import train
from benchmarks.automl.tables import BUDGET_S, Case
from noria_components.tables.schema import CLASSIFICATION, REGRESSION

_SHARED = tempfile.TemporaryDirectory()


def teacher(case: Case) -> tuple[Path, Path]:
    """The model's folder, and the file of the rows that it was given."""
    (kept := Path(os.environ.get("BENCH_KEPT") or _SHARED.name)).mkdir(parents=True, exist_ok=True)
    folder, file = kept / case.name, kept / f"{case.name}.csv"
    if not folder.exists():
        case.known.to_csv(file, index=False)
        kind = REGRESSION if case.entry["task"] == "regression" else CLASSIFICATION
        train(file, folder, "--target", case.entry["target"], "--kind", kind, "--budget", str(BUDGET_S))
    return folder, file


def as_frames(case: Case) -> tuple[pd.DataFrame, "pd.Series[Any]", pd.DataFrame]:
    """The known rows' inputs, their targets and the test rows' inputs, as another library's user has them."""
    frame = pd.read_csv(case.entry["file"], sep=case.entry["sep"])[
        case.known.columns.drop(case.entry["target"])
    ]
    # LightGBM refuses a colon in a name.
    frame = frame.rename(columns=lambda name: name.replace(":", ""))
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("str"), "category"))
    target = case.known[case.entry["target"]].str.strip()
    target = target.astype(float) if case.entry["task"] == "regression" else target
    return frame.loc[case.known.index], target, frame.loc[case.held.index]
