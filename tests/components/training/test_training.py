import numpy as np
import pandas as pd
import pytest

from noria_components.kinds.tables import CLASSIFICATION
from noria_components.runtime import load_model
from noria_components.training import plots
from noria_components.training.evaluation import evaluate, rows_of
from noria_components.training.examples import divide
from noria_components.training.records import TrainingResult
from noria_core.errors import Refusal

random = np.random.default_rng


def test_a_training_tries_every_algorithm_and_writes_its_outputs(task, run, frame, tmp_path):
    frame = frame.rename(columns={"x": "价格 $_{ per $"})
    frame.loc[:19, "y"] = None
    table, items, spec = task(frame)
    reports = []
    result = run(table, items, spec, trials=6, plots=True, on_progress=reports.append)

    assert tuple(trial.algorithm for trial in result.trials) == CLASSIFICATION.algorithms
    assert result.warnings == ()
    assert result.test.loss < result.baseline.loss / 3
    assert set(result.test.values) == set(CLASSIFICATION.metrics)
    assert reports[-1].trials == result.trials
    assert result.validation_loss <= reports[-1].best == min(trial.score for trial in result.trials)
    assert TrainingResult.model_validate_json((tmp_path / "result.json").read_bytes()) == result

    learnt = (items["split"] == "train") & frame["y"].notna()
    assert (tmp_path / "trained_items.txt").read_text().split() == items["item"][learnt].tolist()
    assert (result.train_rows, result.test_rows) == (learnt.sum(), 280 - learnt.sum())
    assert result.unlabelled_rows == 20
    assert evaluate(load_model(tmp_path / "model"), frame[~learnt], "y", result.test).scores == result.test
    drawn = {file.stem for file in (tmp_path / "plots").glob("*.png")}
    assert drawn == {"search_history", "feature_importance", "confusion_matrix"}


def test_test_labels_have_no_say_in_the_model(task, run, frame, tmp_path):
    table, items, spec = task(frame)
    honest = run(table, items, spec)
    manifest = load_model(tmp_path / "model").manifest
    (tmp_path / "checkpoint").rename(tmp_path / "earlier")
    frame.loc[items["split"] == "test", "y"] = frame["y"].map({"yes": "no", "no": "yes"})
    assert run(*task(frame)).test.loss > 5 * honest.test.loss
    assert load_model(tmp_path / "model").manifest == manifest


def test_regression_uses_the_parts_and_the_trend_of_a_date(task, run, tmp_path):
    days = pd.date_range("2023-01-01", periods=500)
    frame = pd.DataFrame({"day": days, "y": np.arange(500) / 10 - 50.0 * (days.day_of_week > 4)})
    result = run(*task(frame), plots=True)
    assert result.test.values["r2"] > 0.98 > 0.01 > result.baseline.values["r2"]
    [answer] = load_model(tmp_path / "model").predict([{"day": 20230701}])
    assert answer["lower"] < answer["value"] == pytest.approx(-32, abs=4)
    assert (tmp_path / "plots/residuals.png").is_file()


@pytest.mark.parametrize(
    ("filler", "good", "bad", "gap"),
    [
        ("red blue shirt coat fits runs small large", "great", "awful", " "),
        ("红 蓝 衣 服 大 小 长 短", "很好", "很差", ""),
    ],
)
def test_free_text_is_learnt_from(task, run, filler, good, bad, gap):
    labels = random(0).choice([good, bad], 300)
    texts = [gap.join([*random(row).choice(filler.split(), 6), label]) for row, label in enumerate(labels)]
    result = run(*task(pd.DataFrame({"review": texts, "y": labels}), texts=["review"]))
    assert result.test.values["accuracy"] > 0.95


def test_a_category_with_many_values_is_learnt_from(task, run):
    shops = random(0).integers(0, 200, 1500)
    frame = pd.DataFrame({"shop": shops.astype(str), "noise": random(1).random(1500), "y": shops % 2 * 1.0})
    assert run(*task(frame)).test.values["r2"] > 0.8


def test_a_row_cannot_learn_its_own_label_from_text_or_a_category(task, run):
    texts = [" ".join(random(row).integers(0, 900, 12).astype(str)) for row in range(400)]
    frame = pd.DataFrame({"text": texts, "code": texts, "y": random(0).choice(["a", "b"], 400)})
    assert run(*task(frame, texts=["text"])).validation_loss > 0.6


def test_rare_classes_are_kept_even_when_all_their_rows_are_test_rows(task, run, frame, tmp_path):
    split = task(frame)[1]["split"]
    frame.loc[split.eq("test").idxmax(), "y"] = "None"
    frame.loc[split.eq("train").idxmax(), "y"] = "007"
    result = run(*task(frame), trials=6, plots=True)
    model = load_model(tmp_path / "model")
    assert model.manifest.classes == ("007", "None", "no", "yes")
    assert model.predict([model.manifest.example])[0]["probabilities"]["None"] > 0
    [warning] = result.warnings
    assert '"007" (1), "None" (0)' in warning


@pytest.mark.parametrize("values", [[1.0, 2.0, 3.0], ["a", "b", "c"]])
def test_a_tiny_table_trains_and_its_example_is_not_one_of_its_rows(task, run, tmp_path, values):
    table, items, spec = task(pd.DataFrame({"x": [*values, values[0]], "y": ["a", "b", "a", "b"]}))
    result = run(table, items.assign(split=["train", "train", "train", "test"]), spec)
    assert "roc_auc" not in result.test.values
    assert "only 1 of the rows" in result.warnings[1]
    assert load_model(tmp_path / "model").manifest.example not in rows_of(table.frame[["x"]])


def test_copies_share_a_validation_fold(task, frame):
    table, items, spec = task(pd.concat([frame] * 3, ignore_index=True))
    examples = divide(table.frame, items, spec, CLASSIFICATION)
    assert examples.train.assign(fold=examples.fold).groupby("x")["fold"].nunique().max() == 1
    assert set(examples.fold) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize(("split", "empty"), [("train", "test split"), ("test", "training split")])
def test_an_empty_split_is_refused(task, run, frame, split, empty):
    table, items, spec = task(frame)
    with pytest.raises(Refusal, match=empty):
        run(table, items.assign(split=split), spec)


@pytest.mark.parametrize(
    ("labels", "spec", "message"),
    [
        (None, {}, 'No row has a value for "y"'),
        ("yes", {}, 'only one class, "yes"'),
        ("yes", {"kind": "table-regression"}, 'finite numbers in "y", which holds "yes"'),
        ("yes", {"kind": "poetry"}, "not one of the kinds"),
        ("yes", {"inputs": ("z",)}, 'no column "z"'),
        ("yes", {"inputs": ()}, "No column is left"),
        ("yes", {"inputs": ("y",)}, "cannot also be an input"),
    ],
)
def test_what_cannot_be_learnt_is_refused_before_anything_is_written(
    task, run, frame, tmp_path, labels, spec, message
):
    with pytest.raises(Refusal, match=message):
        run(*task(frame.assign(y=labels), **spec))
    assert not any(tmp_path.iterdir())


def test_a_name_that_no_font_can_draw_gets_a_stand_in(monkeypatch):
    monkeypatch.setattr(plots, "_fonts", lambda: ["DejaVu Sans"])
    assert plots._legible("价格", "input 1") == "input 1"
    assert plots._legible("Größe in $", "input 1") == "Größe in $"
