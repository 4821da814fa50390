import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from noria_components.runtime import load_model
from noria_components.runtime.manifest import Decision
from noria_components.training.evaluation import Answers, evaluate, rows_of
from noria_components.training.measure import Measure


def test_class_scores_match_scikit_learn():
    random = np.random.default_rng(0)
    truth, predicted = random.integers(0, 3, 200), random.choice(random.dirichlet([2, 2, 2], 20), 200)
    assert Answers(("a", "b", "c"), truth, predicted).scores().values == pytest.approx(
        {
            "log_loss": metrics.log_loss(truth, predicted),
            "accuracy": metrics.accuracy_score(truth, predicted.argmax(axis=1)),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted.argmax(axis=1)),
            "average_precision": metrics.average_precision_score(truth, predicted),
            "roc_auc": metrics.roc_auc_score(truth, predicted, multi_class="ovr"),
            "f1": metrics.f1_score(truth, predicted.argmax(axis=1), average="macro"),
        }
    )


@pytest.mark.parametrize(("top", "precision"), [(1, 1), (2, 0.75), (0.5, 2 / 3), (1000, 0.5)])
def test_rows_that_tie_at_the_top_k_count_in_proportion(top, precision):
    chances = np.array([0.9, 0.6, 0.6, 0.3, 0.2, 0.1])
    answers = Answers(("no", "yes"), np.array([1, 0, 1, 0, 0, 1]), np.column_stack((1 - chances, chances)))
    values = answers.scores(Measure("lift_at_k", "yes", top)).values
    assert (values["precision_at_k"], values["lift_at_k"]) == pytest.approx((precision, 2 * precision))
    assert values["f1"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("threshold", [None, 0.2, 0.7])
def test_labels_are_chosen_as_the_runtime_chooses_them(threshold):
    predicted = np.random.default_rng(0).dirichlet([1, 1, 1], 100)
    decision = Decision(weights={"a": 3}, positive="b", threshold=threshold)
    labels = Answers(("a", "b", "c"), np.zeros(100, int), predicted, decision).labels
    rows = [dict(zip("abc", row, strict=True)) for row in predicted]
    assert ["abc"[label] for label in labels] == [decision.label(row) for row in rows]


def test_number_scores_leave_out_what_is_undefined():
    predicted = np.array([[1.0], [5.0]])
    assert Answers((), np.array([0.0, 4.0]), predicted).scores().values == {"rmse": 1, "mae": 1, "r2": 0.75}
    assert Answers((), np.array([3.0, 3.0]), predicted).scores().values == {"rmse": 2, "mae": 2}


def test_a_class_that_the_model_lacks_has_the_smallest_probability(task, run, frame, tmp_path):
    run(*task(frame))
    scores = evaluate(load_model(tmp_path / "model"), frame.iloc[:2].assign(y=["maybe", None]), "y").scores
    assert (scores.rows, scores.loss, scores.values["accuracy"]) == (1, pytest.approx(-np.log(1e-6)), 0)


def test_rows_hold_plain_values():
    frame = pd.DataFrame({"n": [1.5, np.nan], "c": ["NA", None], "d": pd.to_datetime(["2024-01-31", None])})
    assert rows_of(frame) == [{"n": 1.5, "c": "NA", "d": "2024-01-31T00:00:00"}, dict.fromkeys("ncd")]
