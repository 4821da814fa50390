"""Trains AutoGluon or FLAML on the known rows, and answers the held ones."""

import json
import statistics
import sys
import time
from pathlib import Path

import pandas as pd

TIMED_ROWS = 30


def autogluon(known: pd.DataFrame, target: str, task: str, budget_s: float):
    from autogluon.tabular import TabularPredictor

    metric = "root_mean_squared_error" if task == "regression" else "log_loss"
    predictor = TabularPredictor(target, problem_type=task, eval_metric=metric, verbosity=0)
    started = time.monotonic()
    predictor.fit(
        known,
        presets="best",
        time_limit=budget_s,
        num_stack_levels=0,
        dynamic_stacking=False,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
    seconds = time.monotonic() - started
    # Otherwise every call reads the models from disk.
    predictor.persist()
    return (predictor.predict if task == "regression" else predictor.predict_proba), seconds


def flaml(known: pd.DataFrame, target: str, task: str, budget_s: float):
    from flaml import AutoML

    automl, started = AutoML(), time.monotonic()
    automl.fit(
        known.drop(columns=target),
        known[target],
        task="regression" if task == "regression" else "classification",
        metric="rmse" if task == "regression" else "log_loss",
        time_budget=budget_s,
        verbose=0,
    )

    def predict(rows: pd.DataFrame) -> pd.Series | pd.DataFrame:
        if task == "regression":
            return pd.Series(automl.predict(rows))
        return pd.DataFrame(automl.predict_proba(rows), columns=automl.classes_)

    return predict, time.monotonic() - started


def main(request: dict) -> dict:
    target, task = request["target"], request["task"]
    frame = pd.read_csv(request["file"], sep=request["sep"]).drop(columns=request["drop"])
    # FLAML hands the names to LightGBM, which refuses the colon in pandas' "Unnamed: 0".
    frame = frame.rename(columns=lambda name: name if name == target else name.replace(":", ""))
    held = frame.index.isin(request["held"])
    train = {"AutoGluon": autogluon, "FLAML": flaml}[request["system"]]
    predict, seconds = train(frame[~held].reset_index(drop=True), target, task, request["budget_s"])
    rows = frame[held].drop(columns=target).reset_index(drop=True)
    answers, times = predict(rows), []
    for number in range(min(TIMED_ROWS, len(rows))):
        row, started = rows.iloc[[number]], time.perf_counter()
        predict(row)
        times.append(time.perf_counter() - started)
    if task != "regression":
        answers = answers.rename(columns=lambda label: str(label).strip()).to_dict("records")
    return {"answers": list(answers), "seconds": seconds, "row_ms": 1000 * statistics.median(times)}


if __name__ == "__main__":
    asked, answered = map(Path, sys.argv[1:])
    answered.write_text(json.dumps(main(json.loads(asked.read_bytes()))), encoding="utf-8")
