import numpy as np
import pandas as pd
import pytest

from noria_components.algorithms.calibration import calibrate
from noria_components.algorithms.protocol import probabilities_of
from noria_components.runtime import load_model
from noria_components.training.evaluation import evaluate
from noria_components.training.intervals import fit_interval
from noria_components.training.measure import Measure, choose_measure
from noria_components.training.options import Options
from noria_core.errors import Refusal

random = np.random.default_rng


@pytest.fixture
def fraud():
    """One row in eight is fraud, and no row is likelier to be fraud than not."""
    x = random(0).random(1500)
    return pd.DataFrame({"x": x, "y": np.where(random(1).random(1500) < 0.4 * x**2, "fraud", "ok")})


@pytest.fixture
def linear(task, run, tmp_path):
    def train(frame, **options):
        result = run(*task(frame, options=Options(algorithms=("linear",), **options)))
        return result, load_model(tmp_path / "model")

    return train


def labels(model, *xs):
    return [answer["label"] for answer in model.predict([{"x": x} for x in xs])]


@pytest.mark.parametrize(
    "options",
    [
        {"class_weights": "balanced"},
        {"class_weights": {"fraud": 6}},
        {"threshold": 0.15},
        {"metric": "f1"},
        {"metric": "balanced_accuracy"},
    ],
)
def test_a_rare_class_is_named_sooner_and_its_probability_stays_true(linear, fraud, options):
    result, model = linear(fraud, **options)
    assert labels(model, 0.2, 0.9) == ["ok", "fraud"]
    assert model.predict([{"x": 0.9}])[0]["probabilities"]["fraud"] == pytest.approx(0.32, abs=0.07)
    assert result.test.values["balanced_accuracy"] > 0.65


def test_the_metric_scores_the_trials_and_the_test_and_a_rival_alike(linear, task, fraud):
    result, model = linear(fraud, metric="lift_at_k", top=20)
    assert (result.test.metric, result.test.positive, result.test.top) == ("lift_at_k", "fraud", 20)
    assert result.test.loss == -result.test.value < -1.5
    assert result.baseline.value == pytest.approx(1)
    assert result.trials[0].score == pytest.approx(-2.7, abs=0.6)
    assert labels(model, 0.9) == ["ok"]
    assert evaluate(model, fraud[task(fraud)[1]["split"] == "test"], "y", result.test).scores == result.test


@pytest.mark.parametrize(("metric", "expected"), [("rmse", 25), ("mae", 0)])
def test_mae_is_learnt_as_the_median(task, run, tmp_path, metric, expected):
    frame = pd.DataFrame({"x": random(0).random(800), "y": 100.0 * (random(1).random(800) < 0.25)})
    assert run(*task(frame, options=Options(metric=metric))).test.metric == metric
    assert load_model(tmp_path / "model").predict([{"x": 0.5}])[0]["value"] == pytest.approx(expected, abs=9)


def test_a_metric_that_the_test_rows_cannot_give_yields_to_the_default(task, run, frame):
    frame.loc[task(frame)[1]["split"] == "test", "y"] = "no"
    result = run(*task(frame, options=Options(metric="roc_auc")))
    assert (result.test.metric, result.baseline.metric) == ("log_loss", "log_loss")
    assert "roc_auc is undefined on the test rows" in result.warnings[-1]


def test_the_positive_class_is_the_rarest_that_was_learnt():
    assert choose_measure(Options(), ("no", "yes"), (5, 5)) == Measure("log_loss", "yes", 0.1)
    assert choose_measure(Options(top=3), ("a", "b", "c"), (2, 0, 9)) == Measure("log_loss", "a", 3)
    assert choose_measure(Options(metric="f1"), ("a", "b", "c"), (2, 0, 9)) == Measure("f1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "rmse"}, "not a metric for this target. Choose from: log_loss"),
        ({"positive": "Yes"}, 'no class "Yes". Its classes are "no", "yes"'),
        ({"class_weights": {"maybe": 2}}, 'no class "maybe"'),
        ({"class_weights": "balanced", "threshold": 0.3}, "Give only one"),
        ({"latency_ms": 0.001}, r"Raise the latency to 0\.0\d+ ms"),
    ],
)
def test_options_that_cannot_be_met_are_refused(task, run, frame, options, message):
    with pytest.raises(Refusal, match=message):
        run(*task(frame, options=Options(**options)))


def test_a_latency_limit_cuts_the_model_down(task, run, tmp_path):
    x = random(0).random((1500, 2))
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": np.sin(9 * x[:, 0]) + np.sin(9 * x[:, 1])})

    def trees(**options):
        run(*task(frame, options=Options(**options)))
        return (tmp_path / "model/trial-0.txt").read_text().count("\nTree=")

    assert trees(latency_ms=0.04) < trees() / 2


def test_intervals_are_wider_where_errors_are_larger(linear):
    x = random(0).random(4000)
    frame = pd.DataFrame({"x": x, "y": 10 * x + x * random(1).normal(size=4000)})
    result, model = linear(frame, coverage=0.9)
    calm, wild = (answer["upper"] - answer["lower"] for answer in model.predict([{"x": 0.1}, {"x": 0.9}]))
    assert (calm, wild) == pytest.approx((0.33, 2.96), rel=0.3)
    assert result.test.values["coverage"] == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize("rows", [1, 5, 5000])
def test_an_interval_needs_neither_many_rows_nor_different_predictions(rows):
    interval = fit_interval(np.zeros(rows), np.linspace(1, -1, rows), 0.8, None)
    assert (interval.edges, interval.above) == ((), (pytest.approx(0.8 if rows > 5 else 1, abs=0.01),))


@pytest.mark.parametrize("logits", [1, 3])
def test_calibration_undoes_overconfidence_and_bias(logits):
    true = random(0).normal(size=(6000, logits))
    chances = probabilities_of(true)
    labels = (random(1).random((6000, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    bold = 3 * true + np.arange(1, logits + 1)
    assert np.abs(probabilities_of(calibrate(bold, labels).apply(bold)) - chances).mean() < 0.015


@pytest.mark.parametrize("targets", [["a", "b"], ["a", "b", "c"], [1.0, 5.0]])
def test_a_repeat_is_answered_from_its_copies_only_where_copies_agree(linear, task, targets):
    once = pd.DataFrame({"x": random(0).random(200), "y": random(1).choice(targets, 200)})
    twice = pd.concat([once, once], ignore_index=True)
    result, model = linear(twice)
    learnt = once[task(once)[1]["split"] == "train"]
    answers = model.predict([{"x": x} for x in learnt["x"]])
    assert [answer.get("label", answer.get("value")) for answer in answers] == learnt["y"].tolist()
    assert result.test.loss > 0.9 * result.baseline.loss
    assert linear(twice.assign(y=random(2).choice(targets, 400)))[1].manifest.recall is None


@pytest.mark.parametrize("spec", [{"sensitive": ("x",)}, {"texts": ("note",)}])
def test_repeats_are_not_kept_where_they_would_reveal_or_confuse_rows(task, run, tmp_path, spec):
    once = pd.DataFrame({"x": random(0).random(200), "y": random(1).choice(["a", "b"], 200), "note": "none"})
    run(*task(pd.concat([once, once], ignore_index=True), options=Options(algorithms=("linear",)), **spec))
    assert load_model(tmp_path / "model").manifest.recall is None
