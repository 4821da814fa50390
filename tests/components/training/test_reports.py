import json

import numpy as np
import pandas as pd
import pytest
from matplotlib import rcParams

from noria_components.runtime import load_model
from noria_components.training.evaluation import answer
from noria_components.training.importance import permutation_importance
from noria_components.training.optuna_plots import draw_optuna_plots
from noria_components.training.records import MemberSummary, Scores, TrainingResult, TrialSummary
from noria_components.training.reports import write_leaderboard
from tests.serving.models import AGE, JOINED, PLAN, write_model


def table_in(file):
    return pd.DataFrame(**json.loads(file.read_bytes()))


def trial(number, algorithm, score, state="complete", **params):
    return TrialSummary(
        number=number, algorithm=algorithm, params=params, score=score, state=state, seconds=2
    )


def test_a_training_ranks_its_columns_and_its_algorithms(task, run, frame, tmp_path):
    result = run(*task(frame))
    importance = table_in(tmp_path / "importance.json").set_index("column")
    assert importance["rise_in_log_loss"]["x"] > 0.5 > 0.05 > abs(importance["rise_in_log_loss"]["noise"])
    assert json.loads((tmp_path / "diagnostics.json").read_bytes())["importance"] == dict(importance["share"])
    whole, only = table_in(tmp_path / "leaderboard.json").to_dict("records")
    assert (whole["validation_log_loss"], only["weight"]) == (result.validation_loss, 1)
    assert min(whole["measured_us_per_row"], only["estimated_us_per_row"]) > 0


def test_importance_is_the_rise_in_the_loss_and_keeps_to_its_time(tmp_path):
    model, random = load_model(write_model(tmp_path, classes=())), np.random.default_rng(0)
    rows = pd.DataFrame({AGE: random.uniform(0, 90, 1000), PLAN: "1", JOINED: "2024-01-01"})
    rows["y"] = [one["value"] for one in model.predict(rows.to_dict("records"))]
    answers = answer(model, rows, "y")
    found = permutation_importance(model, rows, answers, 600, seed=0)
    # Two independent draws differ by the root of twice their variance.
    assert found.rises == pytest.approx({AGE: rows["y"].std() * 2**0.5, PLAN: 0, JOINED: 0}, rel=0.05)
    assert found.shares == {AGE: 1, PLAN: 0, JOINED: 0}
    assert permutation_importance(model, rows, answers, 0, seed=0).shares == {}


def test_the_leaderboard_shows_the_metric_itself_and_prefers_complete_trials(tmp_path):
    trials = [
        trial(0, "mlp", None, "failed"),
        trial(1, "linear", -0.7),
        trial(2, "linear", -0.99, "pruned"),
        trial(3, "lightgbm", -0.8),
        trial(4, "lightgbm", -0.75),
    ]
    weights = {1: 0.25, 3: 0.5, 4: 0.25}
    members = [
        MemberSummary(algorithm=trials[at].algorithm, weight=one, trial=at) for at, one in weights.items()
    ]
    scores = Scores(metric="roc_auc", values={"roc_auc": 0.5}, rows=1)
    sizes = {"train_rows": 1, "test_rows": 1, "unlabelled_rows": 0, "seconds": 1}
    result = TrainingResult(
        kind="k", validation_loss=-0.9, test=scores, baseline=scores, members=members, trials=trials, **sizes
    )
    write_leaderboard(tmp_path, result, "roc_auc", {1: 2, 3: 30, 4: 10})
    assert [line[:4] for line in json.loads((tmp_path / "leaderboard.json").read_bytes())["data"]] == [
        ["ensemble", 0.9, 1, 42],
        ["lightgbm", 0.8, 0.75, 30],
        ["linear", 0.7, 0.25, 2],
        ["mlp", None, 0, None],
    ]


def test_optuna_draws_algorithms_with_enough_trials_whatever_their_settings(tmp_path):
    trials = [
        trial(
            at, "mlp", -at / 10, rate=10.0**-at, width=64, norm=at > 2, **({"kind": "$x"} if at % 2 else {})
        )
        for at in range(6)
    ]
    colour = rcParams["axes.facecolor"]
    draw_optuna_plots(
        tmp_path, [*trials, trial(6, "linear", -0.9, c=1), trial(7, "mlp", None, "failed")], "f1"
    )
    assert {file.stem for file in tmp_path.iterdir()} == {"history", "mlp_importances", "mlp_slices"}
    assert rcParams["axes.facecolor"] == colour
