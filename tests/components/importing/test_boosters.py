"""An imported booster answers as its own library does, which here is given a frame of pandas."""

import json
import re

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost

from noria_components.importing.importing import import_model
from noria_components.importing.records import ImportOptions
from noria_components.optimising.tables.member_graphs import convert
from noria_components.optimising.tables.source import Source
from noria_components.runtime import load_model
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Column
from noria_components.training.evaluation import rows_of
from noria_core.errors import Refusal

ROWS = 400


def make_frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "fee": np.where(random.random(ROWS) < 0.1, np.nan, random.integers(-9, 9, ROWS) / 10),
            "plan": pd.Categorical(random.choice([" basic", "NA", "007", None], ROWS)),
            "calls": random.integers(-2, 3, ROWS).astype(float),
            "shop": pd.Categorical(random.integers(100, 180, ROWS)),
        }
    )
    signal = frame["fee"].fillna(2) + frame["plan"].cat.codes % 2 + (frame["calls"] >= 0)
    return frame, (signal + frame["shop"].cat.codes % 3 + 1).to_numpy()


FRAME, SIGNAL = make_frame()
TARGETS = {"number": SIGNAL, "two": SIGNAL > 3, "three": np.digitize(SIGNAL, [2.5, 4])}


def train_lightgbm(file, target="two", frame=FRAME, coded="auto", **settings):
    usual = {
        "verbosity": -1,
        "num_threads": 1,
        "min_data_in_leaf": 3,
        "min_data_per_group": 2,
        "cat_smooth": 1,
    }
    booster = lightgbm.train(
        usual | settings, lightgbm.Dataset(frame, TARGETS[target], categorical_feature=coded), 6
    )
    booster.save_model(file)
    return booster


def matrix(frame, target=None):
    return xgboost.DMatrix(frame, TARGETS.get(target), enable_categorical=True, nthread=1)


def train_xgboost(file, target="two", frame=FRAME, **settings):
    booster = xgboost.train({"nthread": 1} | settings, matrix(frame, target), 6)
    booster.save_model(file)
    return booster


def on_edges(thresholds, type_):
    """The frame, and then copies whose numbers are on the thresholds, beside them, zero or missing."""
    cuts = np.array([0.0, *thresholds], dtype=type_)
    cuts = cuts[np.isfinite(cuts)]
    cuts = np.concatenate([cuts, *(np.nextafter(cuts, type_(way)) for way in (-np.inf, np.inf))]).astype(
        float
    )
    values = np.concatenate([cuts, np.nextafter(cuts, -np.inf), np.nextafter(cuts, np.inf), [np.nan] * 9])
    fees, calls = np.random.default_rng(1).choice(values, (2, ROWS))
    return pd.concat([FRAME, FRAME.assign(fee=fees), FRAME.assign(calls=calls)], ignore_index=True)


def imported(file, **given):
    options = ImportOptions(**given.pop("options", {}))
    report = import_model(file, options, file.with_name("model"), **given)
    assert report.proof.agreeing == report.proof.rows
    return load_model(file.with_name("model"))


def assert_answers(model, frame, expected, tolerance):
    answers = model.predict(rows_of(frame))
    if not model.manifest.classes:
        np.testing.assert_allclose([one["value"] for one in answers], expected, tolerance, tolerance)
        return
    expected = expected if expected.ndim == 2 else np.column_stack((1 - expected, expected))
    np.testing.assert_allclose([[*one["probabilities"].values()] for one in answers], expected, 0, tolerance)
    assert [model.manifest.classes.index(one["label"]) for one in answers] == expected.argmax(axis=1).tolist()


def as_data(frame):
    columns = [
        Column(name=name, type="category" if frame[name].dtype == "category" else "number") for name in frame
    ]
    return {"rows": rows_of(frame), "columns": columns}


@pytest.mark.parametrize(
    ("target", "settings"),
    [
        ("two", {"objective": "binary", "sigmoid": 0.7}),
        ("two", {"objective": "binary", "zero_as_missing": True}),
        ("two", {"objective": "cross_entropy", "use_missing": False}),
        ("two", {"objective": "multiclass", "num_class": 2}),
        ("two", {"objective": "binary", "boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.6}),
        ("three", {"objective": "multiclass", "num_class": 4}),
        ("number", {"objective": "tweedie", "boosting": "dart"}),
        ("number", {"objective": "quantile"}),
    ],
)
def test_lightgbm_keeps_its_answers_when_imported_and_then_as_onnx(tmp_path, target, settings):
    booster = train_lightgbm(tmp_path / "m.txt", target, **settings)
    thresholds = " ".join(re.findall(r"^threshold=(.*)", booster.model_to_string(), re.MULTILINE)).split()
    frame = on_edges([float(one) for one in thresholds], np.float64)
    frame["shop"] = pd.Categorical(frame["shop"].astype(int).replace(101, 999))
    model = imported(tmp_path / "m.txt")
    converted = load_model(convert(Source(tmp_path / "model", model.manifest), tmp_path / "onnx"))
    for one in (model, converted):
        assert_answers(one, frame, booster.predict(frame), 1e-12)


def test_linear_leaves_are_imported_and_are_named_when_onnx_lacks_them(tmp_path):
    booster = train_lightgbm(tmp_path / "m.txt", "number", linear_tree=True)
    model = imported(tmp_path / "m.txt")
    assert_answers(model, FRAME, booster.predict(FRAME), 1e-12)
    with pytest.raises(Refusal, match="linear leaves"):
        convert(Source(tmp_path / "model", model.manifest), tmp_path / "onnx")


@pytest.mark.parametrize(
    ("name", "target", "settings"),
    [
        ("m.json", "two", {"objective": "binary:logistic"}),
        ("m.ubj", "three", {"objective": "multi:softprob", "num_class": 3, "num_parallel_tree": 2}),
        ("m.ubj", "two", {"objective": "multi:softprob", "num_class": 2}),
        ("m.json", "number", {"objective": "count:poisson"}),
        ("m.ubj", "number", {"booster": "dart", "rate_drop": 0.5, "base_score": 7}),
    ],
)
def test_xgboost_keeps_its_answers(tmp_path, name, target, settings):
    booster = train_xgboost(tmp_path / name, target, **settings)
    conditions = re.findall(r'"split_conditions":\[(.*?)\]', booster.save_raw("json").decode())
    frame = on_edges(json.loads(f"[{','.join(conditions)}]"), np.float32)
    assert_answers(imported(tmp_path / name), frame, booster.predict(matrix(frame)), 1e-5)


@pytest.mark.parametrize("settings", [{"tree_method": "exact", "gamma": 3}, {"booster": "gblinear"}])
def test_pruned_trees_and_a_linear_booster_take_the_columns_that_are_named(tmp_path, settings):
    numbers = FRAME[["fee", "calls"]]
    booster = train_xgboost(tmp_path / "m.json", "number", numbers.to_numpy(), **settings)
    model = imported(tmp_path / "m.json", options={"columns": ("fee", "calls")})
    assert_answers(model, numbers, booster.predict(matrix(numbers.to_numpy())), 1e-5)


def test_codes_without_names_are_numbers_in_both_libraries(tmp_path):
    codes = pd.DataFrame({"x0": FRAME["plan"].cat.codes.replace(-1, np.nan), "x1": FRAME["shop"].cat.codes})
    odd = codes.assign(x1=np.resize([-1, 2.5, 70.5, 64, 500, 1e9, np.nan], ROWS), x0=codes["x0"] + 0.5)
    frame, typed = pd.concat([codes, odd]), {"feature_types": ["c", "c"], "enable_categorical": True}
    booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(codes.to_numpy(), SIGNAL, **typed), 6)
    booster.save_model(tmp_path / "m.json")
    assert_answers(imported(tmp_path / "m.json"), frame, booster.inplace_predict(frame.to_numpy()), 1e-5)
    booster = train_lightgbm(tmp_path / "m.txt", "number", codes.to_numpy(), [0, 1])
    source = Source(tmp_path / "model", imported(tmp_path / "m.txt").manifest)
    assert_answers(
        load_model(convert(source, tmp_path / "onnx")), frame, booster.predict(frame.to_numpy()), 1e-12
    )


def test_xgboost_stops_at_its_best_round(tmp_path):
    model = xgboost.XGBClassifier(n_estimators=30, early_stopping_rounds=3, enable_categorical=True, n_jobs=1)
    model.fit(FRAME, TARGETS["three"], eval_set=[(FRAME, TARGETS["three"][::-1])], verbose=False)
    model.save_model(tmp_path / "m.json")
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    ours = imported(tmp_path / "m.json", options={"classes": ("low", "mid", "high")})
    assert ours.manifest.classes == ("low", "mid", "high")
    assert_answers(ours, FRAME, model.predict_proba(FRAME), 1e-5)


def test_data_gives_back_the_names_that_xgboost_cut_off(tmp_path):
    frame = FRAME.assign(plan=FRAME["plan"].cat.rename_categories(["上海", "北京", "深圳市"]))
    booster = train_xgboost(tmp_path / "m.json", "number", frame)
    with pytest.raises(Refusal, match=r'"plan".*--data'):
        imported(tmp_path / "m.json")
    assert_answers(
        imported(tmp_path / "m.json", **as_data(frame)), frame, booster.predict(matrix(frame)), 1e-5
    )


def test_data_gives_back_spaces_and_tells_an_ordered_category_from_a_number(tmp_path):
    frame = pd.DataFrame({"is new": (FRAME["calls"] > 0) * 1.0, "plan": FRAME["plan"].cat.as_ordered()})
    booster = train_lightgbm(tmp_path / "m.txt", "number", frame)
    with pytest.raises(Refusal, match=r"which of its columns.*--data"):
        imported(tmp_path / "m.txt")
    assert_answers(imported(tmp_path / "m.txt", **as_data(frame)), frame, booster.predict(frame), 1e-12)


def test_a_column_of_booleans_takes_them_as_a_file_spells_them(tmp_path):
    frame = pd.DataFrame({"busy": FRAME["calls"] >= 0})
    booster = train_lightgbm(tmp_path / "m.txt", "number", frame)
    model = imported(tmp_path / "m.txt")
    frame.assign(row=range(ROWS)).to_csv(tmp_path / "rows.csv", index=False)
    for rows in (frame.astype(str), read_table(tmp_path / "rows.csv", known=model.manifest.inputs).frame):
        assert_answers(model, rows, booster.predict(frame), 1e-12)


def test_a_file_that_went_through_notepad_is_read(tmp_path):
    booster = train_lightgbm(file := tmp_path / "m.txt", objective="binary")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert_answers(imported(file), FRAME, booster.predict(FRAME), 1e-12)


def assert_refused(file, content, words):
    file.write_bytes(content)
    with pytest.raises(Refusal, match=f"{file.name} .*{words}"):
        import_model(file, ImportOptions(), file.with_name("model"))
    assert not file.with_name("model").exists()


@pytest.mark.parametrize("name", ["m.txt", "m.json", "m.ubj"])
def test_a_file_that_was_cut_anywhere_is_refused(tmp_path, name):
    (train_lightgbm if name == "m.txt" else train_xgboost)(file := tmp_path / name)
    whole = file.read_bytes()
    for end in np.linspace(30, len(whole) - 3, 25).astype(int):
        assert_refused(file, whole[:end], "damaged")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("m.txt", rb"left_child=\d+", b"left_child=0"),
        ("m.txt", rb"right_child=\d+", b"right_child=999"),
        ("m.txt", rb"split_feature=\d+", b"split_feature=4"),
        ("m.txt", rb"leaf_value=\S+ ", b"leaf_value="),
        ("m.txt", rb"cat_boundaries=0 \d+", b"cat_boundaries=0 9999"),
        ("m.txt", rb"(?s)Tree=1\n.*?Tree=2", b"Tree=2"),
        ("m.json", rb'"left_children":\[1,\d+', b'"left_children":[1,1'),
        ("m.json", rb'"split_indices":\[\d+', b'"split_indices":[4'),
        ("m.json", rb'"tree_info":\[0', b'"tree_info":[5'),
    ],
)
def test_trees_that_would_loop_or_read_out_of_bounds_are_refused(tmp_path, name, old, new):
    (train_lightgbm if name == "m.txt" else train_xgboost)(file := tmp_path / name)
    assert_refused(file, re.sub(old, new, file.read_bytes(), count=1), "damaged")


def test_what_cannot_be_imported_is_named(tmp_path):
    booster = train_lightgbm(file := tmp_path / "m.txt", "three", objective="multiclassova", num_class=3)
    assert_refused(file, file.read_bytes(), "multiclassova")
    assert_refused(file, json.dumps(booster.dump_model()).encode(), "save_model")
    train_xgboost(file := tmp_path / "m.json", objective="binary:hinge")
    assert_refused(file, file.read_bytes(), "binary:hinge")
    train_xgboost(file, objective="reg:quantileerror", quantile_alpha=[0.1, 0.9])
    assert_refused(file, file.read_bytes(), "several targets")
    train_xgboost(file, "number")
    with pytest.raises(Refusal, match="trained for table-regression"):
        imported(file, options={"kind": "table-classification"})
