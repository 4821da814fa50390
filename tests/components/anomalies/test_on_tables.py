from collections import Counter

import numpy as np
import pandas as pd
import pytest
from optuna.trial import FixedTrial
from sklearn.ensemble import IsolationForest

from noria_components.anomalies import table_detectors
from noria_components.anomalies.quality import Proof, curve_of
from noria_components.kinds.anomalies import ANOMALY_DETECTION
from noria_components.runtime import InputError
from noria_components.runtime.anomalies.tables import measure
from noria_components.training.evaluation import rows_of
from tests.samples import combinations
from tests.sheets import scores_on
from tests.unsupervised import checked, machines, train

KIND = ANOMALY_DETECTION.name
USUAL = {"load": 50, "power": 100, "heat": 40, "site": "north"}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tmp_path_factory.mktemp("table"), machines(), KIND, trials=2, plots=True, alarm_rate=0.02)


@pytest.mark.parametrize(
    ("change", "label"),
    [
        ({}, "normal"),
        ({"load": 65, "power": 130}, "normal"),
        ({"load": 62, "power": 76}, "anomaly"),
        ({"heat": 70}, "anomaly"),
        ({"heat": 1e299}, "anomaly"),
        ({"site": "moon"}, "anomaly"),
    ],
)
def test_a_row_is_an_anomaly_by_one_cell_or_by_two_that_do_not_go_together(trained, change, label):
    (answer,) = trained.model.predict([USUAL | change])
    assert answer["label"] == label
    assert np.isfinite(answer["score"])


def test_new_rows_raise_alarms_at_the_rate_and_a_score_says_how_rare_a_row_is(trained):
    answers = trained.answers(machines(4000, seed=1))
    assert 0.01 < (answers["label"] == "anomaly").mean() < 0.035
    assert 0.07 < (answers["score"] > 1).mean() < 0.13
    assert (
        (answers["score"] > trained.model.manifest.head.threshold) == (answers["label"] == "anomaly")
    ).all()


def test_a_row_gets_the_same_answer_alone_and_what_is_new_is_counted(trained):
    rows, unseen = [*rows_of(machines(60, seed=2)), USUAL | {"site": "moon"}, dict.fromkeys(USUAL)], Counter()
    assert trained.model.predict(rows, unseen) == [trained.model.predict([row])[0] for row in rows]
    assert unseen == {"site": 1}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (USUAL | {"load": "much"}, 'Row 2, column "load": .much. is not'),
        ({"load": 1}, 'no column "power", "heat"'),
    ],
)
def test_a_bad_row_is_named(trained, row, message):
    with pytest.raises(InputError, match=message):
        trained.model.predict([USUAL, row])


def test_it_beats_guessing_and_the_gate_finds_the_same_scores(trained):
    result = trained.result
    assert result.test.loss < -0.4 < result.baseline.loss
    sheet = ANOMALY_DETECTION.evaluate(trained.model, trained.table, trained.items, trained.spec)
    assert (scores_on(sheet), set(trained.items["split"].iloc[sheet.rows])) == (result.test, {"test"})
    assert sum(trained.diagnostics.alarms.counts) == result.test_rows
    assert (trained.outputs / "plots/scores.png").exists()


def test_a_few_labels_choose_the_detectors(tmp_path):
    """Here a wild temperature is harmless, and a small fault of the power matters."""
    frame = machines()
    harmless, faults = frame.index % 21 == 0, frame.index % 21 == 1
    frame.loc[harmless, "heat"] = np.random.default_rng(0).uniform(0, 90, harmless.sum())
    frame.loc[faults, "power"] += np.resize([-9, 9], faults.sum())
    frame["verdict"] = pd.Series(np.where(faults, "fault", "ok")).where(faults | harmless)
    taught = train(tmp_path / "a", frame, KIND, "verdict", trials=2, algorithms=("mixture", "histograms"))
    untaught = train(tmp_path / "b", frame.iloc[:, :4], KIND, trials=2, algorithms=("mixture", "histograms"))
    rival = ANOMALY_DETECTION.evaluate(untaught.model, taught.table, taught.items, taught.spec).scores
    assert taught.result.test.values["labelled_recall"] > rival.values["labelled_recall"] + 0.3
    assert taught.result.test.loss < rival.loss


def test_among_a_few_rows_in_many_copies_only_a_new_combination_raises_an_alarm(tmp_path):
    frame = combinations()
    trained = train(tmp_path, frame, KIND, trials=1)
    assert set(trained.answers(frame)["label"]) == {"normal"}
    assert trained.model.predict([{"plan": "basic", "region": "west"}])[0]["label"] == "anomaly"
    assert trained.result.test.loss < trained.result.baseline.loss


def test_a_tight_clump_in_the_training_rows_does_not_pass_for_normal(tmp_path):
    random = np.random.default_rng(0)
    rows = np.vstack((random.normal(2.2, 0.05, (12, 6)), random.normal(size=(1188, 6))))
    frame = pd.DataFrame(rows).add_prefix("x")
    alarms = train(tmp_path, frame, KIND, trials=1, alarm_rate=0.02).answers(frame)["label"] == "anomaly"
    assert alarms[:12].all()
    assert alarms[12:].mean() < 0.02


def test_the_core_leaves_a_clump_out_and_keeps_a_rare_category_and_copies():
    random = np.random.default_rng(0)
    clump, rare = np.arange(1000) % 100 == 0, np.arange(1000) % 50 == 1
    core = table_detectors.core_of(np.c_[np.where(clump[:, None], 2.5, random.normal(size=(1000, 4))), rare])
    assert not core[clump].any()
    assert core[rare].mean() > 0.7
    assert table_detectors.core_of(np.tile(random.normal(size=(20, 4)), (50, 1))).all()


def test_the_forest_ranks_rows_as_scikit_learn_does():
    points = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32).astype(np.float64)
    ours = measure(
        "isolation-forest",
        points,
        table_detectors.FITS["isolation-forest"](points, FixedTrial({"rows": 64}), 0),
    )
    theirs = (
        IsolationForest(n_estimators=64, max_samples=64, random_state=0).fit(points).score_samples(points)
    )
    assert (ours.argsort() == (-theirs).argsort()).all()


def test_equal_scores_never_exceed_the_rate_and_guessing_scores_the_prevalence():
    blends = np.repeat([0.0, 1.0, 2.0], [900, 95, 5])
    assert (curve_of(blends, 0.01)(blends) > 2).sum() == 5
    assert Proof(np.zeros(90, bool), 0, np.array(["a"] * 10)).precision(np.ones(100)) == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("frame", "arguments", "message"),
    [
        (machines(9), {}, "has only 9 rows"),
        (machines(50).assign(load=1, power=1, heat=None, site="a"), {}, "no usable columns"),
        (machines(50), {"target": "site"}, "not clear which class"),
        (machines(50), {"target": "site", "positive": "west"}, 'no class "west"'),
        (machines(50).assign(seen=["benign"] + [None] * 49), {"target": "seen"}, "not clear which class"),
        (machines(50), {"timezone": "Asia/Shanghai"}, "--timezone is for series"),
        (machines(50), {"positive": "west"}, "Name the target"),
        (machines(50).assign(seen="yes"), {"target": "seen"}, "Most rows must be normal"),
        (machines(50), {"algorithms": ("shift",)}, '"shift" does not suit'),
    ],
)
def test_what_cannot_work_is_an_error_before_any_training(frame, arguments, message):
    problems = checked(frame, KIND, **arguments)[2].problems
    assert any(message in one.message for one in problems if one.severity == "error")
