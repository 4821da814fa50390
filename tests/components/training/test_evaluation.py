import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from noria_components.runtime import load_model
from noria_components.training.evaluation import Answers, evaluate, rows_of


def test_class_scores_match_scikit_learn():
    random = np.random.default_rng(0)
    truth, predicted = random.integers(0, 3, 200), random.choice(random.dirichlet([2, 2, 2], 20), 200)
    assert Answers(("a", "b", "c"), truth, predicted).scores().values == pytest.approx(
        {
            "log_loss": metrics.log_loss(truth, predicted),
            "accuracy": metrics.accuracy_score(truth, predicted.argmax(axis=1)),
            "roc_auc": metrics.roc_auc_score(truth, predicted, multi_class="ovr"),
            "f1": metrics.f1_score(truth, predicted.argmax(axis=1), average="macro"),
        }
    )


def test_number_scores_leave_out_what_is_undefined():
    predicted = np.array([[1.0], [5.0]])
    assert Answers((), np.array([0.0, 4.0]), predicted).scores().values == {"rmse": 1, "mae": 1, "r2": 0.75}
    assert Answers((), np.array([3.0, 3.0]), predicted).scores().values == {"rmse": 2, "mae": 2}


def test_a_class_that_the_model_lacks_has_the_smallest_probability(task, run, frame, tmp_path):
    run(*task(frame))
    scores = evaluate(load_model(tmp_path / "model"), frame.iloc[:2].assign(y=["maybe", None]), "y")
    assert (scores.rows, scores.loss, scores.values["accuracy"]) == (1, pytest.approx(-np.log(1e-6)), 0)


def test_rows_hold_plain_values():
    frame = pd.DataFrame({"n": [1.5, np.nan], "c": ["NA", None], "d": pd.to_datetime(["2024-01-31", None])})
    assert rows_of(frame) == [{"n": 1.5, "c": "NA", "d": "2024-01-31T00:00:00"}, dict.fromkeys("ncd")]
