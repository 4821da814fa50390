import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from skops import io

from noria_components.tables.schema import Column
from noria_components.training.evaluation import rows_of
from tests.imports import cut_short, imported, refusal_of, shares
from tests.in_process import guests_in_process

X = np.random.default_rng(0).normal(size=(120, 2)) * [1, 100]
Y = np.array(["NA", "007", "high"])[(X[:, 0] > 0) * 1 + (X[:, 1] > 30)]
TEXTS = ["Good café, fine", "bad and AWFUL", "fine 数据 good", "awful, so very bad", "good"] * 4
_OWN_STEP = "def doubled(cells):\n    return 2 * cells\n"


@pytest.fixture
def saved(tmp_path, monkeypatch):
    guests_in_process(monkeypatch)

    def save(model):
        io.dump(model, tmp_path / "model.skops")
        return tmp_path / "model.skops"

    return save


def _rows(matrix):
    return [{"x0": first, "x1": second} for first, second in matrix.tolist()]


def _splits(model):
    if hasattr(model, "_predictors"):
        nodes = np.concatenate([one.nodes for stage in model._predictors for one in stage])
        return nodes[["feature_idx", "num_threshold"]][nodes["is_leaf"] == 0].tolist()
    trees = [one.tree_ for one in np.array(getattr(model, "estimators_", [model]), dtype=object).ravel()]
    return [split for one in trees for split in zip(one.feature, one.threshold, strict=True) if split[0] >= 0]


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(random_state=0),
        ensemble.RandomForestClassifier(2, random_state=0),
        ensemble.GradientBoostingClassifier(n_estimators=2, learning_rate=1, random_state=0),
        ensemble.HistGradientBoostingClassifier(max_iter=2, learning_rate=1),
    ],
    ids=lambda model: type(model).__name__,
)
def test_trees_give_the_same_class_on_and_beside_their_thresholds(model, saved, tmp_path):
    report, served = imported(saved(model.fit(X, Y)), tmp_path, may_run_code=False)
    edges = []
    for feature, at in _splits(model):
        beside = [np.nextafter(at, np.inf), *np.nextafter(np.float32(at), np.float32([-np.inf, np.inf]))]
        edges += [np.where(np.arange(2) == feature, cell, row) for cell in (at, *beside) for row in X[:4]]
    answers = served.predict(_rows(np.array(edges)))
    assert [one["label"] for one in answers] == model.predict(edges).tolist()
    np.testing.assert_allclose(shares(answers), model.predict_proba(edges), atol=1e-6)
    assert (report.served_as, report.proof.made_up, report.proof.agreeing) == ("onnx", True, 200)


def test_a_conversion_that_differs_only_on_a_threshold_is_not_served(saved, tmp_path):
    """Inside another ensemble the trees are skl2onnx's, whose thresholds have single precision."""
    inner = ensemble.HistGradientBoostingClassifier(max_iter=1, learning_rate=1)
    model = ensemble.VotingClassifier([("trees", inner)], voting="soft", flatten_transform=False).fit(X, Y)
    report, _ = imported(saved(model), tmp_path)
    assert report.served_as == "guest"
    assert "rows otherwise" in report.warnings[0]


def test_a_pipeline_reads_the_columns_that_it_was_trained_on(saved, tmp_path):
    plans = [None, "basic", " pro"] * 40
    frame = pd.DataFrame(
        {"id": "a", "收入 (k)": X[:, 1], "plan": plans, "region": ["n", None] * 60, "new": X[:, 0] > 0}
    )
    frame.loc[::7, "收入 (k)"] = np.nan
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["收入 (k)"]),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder()), ["region"]),
        (OneHotEncoder(handle_unknown="ignore"), ["plan"]),
        (OneHotEncoder(), ["new"]),
    )
    model = make_pipeline(columns, LogisticRegression()).fit(frame, Y)
    rows = rows_of(frame.astype({"new": "str"}))
    known = [Column(name=name, type="number" if name == "收入 (k)" else "category") for name in frame]
    report, served = imported(saved(model), tmp_path, rows=rows, known=known, target="y")
    assert [column.name for column in served.manifest.inputs] == ["收入 (k)", "plan", "region", "new"]
    np.testing.assert_allclose(shares(served.predict(rows)), model.predict_proba(frame), atol=1e-9)
    assert (report.served_as, report.proof.made_up, len(report.source.answers)) == ("onnx", False, 120)


@pytest.mark.parametrize(
    ("vectoriser", "served_as"),
    [
        (TfidfVectorizer(ngram_range=(1, 2)), "onnx"),
        (TfidfVectorizer(sublinear_tf=True), "guest"),
        (TfidfVectorizer(analyzer="char_wb"), "guest"),
    ],
)
def test_a_text_model_is_converted_only_where_that_is_exact(vectoriser, served_as, saved, tmp_path):
    model = make_pipeline(vectoriser, LogisticRegression()).fit(TEXTS, [1, 0, 1, 0, 1] * 4)
    report, served = imported(saved(model), tmp_path, classes=("no", "yes"), columns=("review",))
    texts = ["CAFÉ good good", "goodé 数据", "", "bad-and"]
    answers = served.predict([{"review": text} for text in texts])
    np.testing.assert_allclose(shares(answers), model.predict_proba(texts), atol=1e-6)
    assert (report.kind, report.served_as, answers[0]["label"]) == ("text-classification", served_as, "yes")


def test_a_classifier_without_probabilities_gives_its_labels(saved, tmp_path):
    model = make_pipeline(StandardScaler(), LinearSVC()).fit(X, Y)
    report, served = imported(saved(model), tmp_path)
    assert [one["label"] for one in served.predict(_rows(X))] == model.predict(X).tolist()
    assert report.served_as == "onnx"


def test_a_model_without_names_takes_those_of_the_data(saved, tmp_path):
    file = saved(model := Ridge().fit(X, X @ [2, 1]))
    known = [Column(name=name, type="number") for name in "abc"]
    data = {"rows": [{"a": 1.0, "b": 2.0, "c": 3.0}], "known": known}
    assert "reads 2 columns without names, and the data has 3" in refusal_of(file, tmp_path, **data)
    assert 'no column "d"' in refusal_of(file, tmp_path, columns=("a", "d"), **data)
    report, _ = imported(file, tmp_path, columns=("c", "a"), **data)
    assert report.source.answers == ({"value": pytest.approx(model.predict([[3, 1]])[0])},)


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (StandardScaler().fit(X), {}, "holds a StandardScaler, which has no predict()"),
        (Ridge(), {}, "has not been fitted"),
        (Ridge().fit(X, X), {}, "several targets"),
        (make_pipeline(FunctionTransformer(np.ravel), Ridge()), {}, "numpy.ravel, which may run code"),
        (Ridge().fit(X, X[:, 0]), {"kind": "table-classification"}, "imported as table-regression"),
        (LinearSVC().fit(X, Y), {"classes": ("a", "b")}, "has 3 classes, and --classes names 2"),
        (LinearSVC().fit(X, Y), {"classes": ("high", "NA", "007")}, 'in the order "007", "NA", "high"'),
    ],
)
def test_what_cannot_be_served_is_refused_by_name(model, options, cause, saved, tmp_path):
    message = refusal_of(saved(model), tmp_path, **options)
    assert message.startswith("model.skops ")
    assert cause in message


def test_a_file_that_was_cut_short_is_named(saved, tmp_path):
    assert refusal_of(cut_short(saved(Ridge().fit(X, X[:, 0]))), tmp_path).startswith("model.skops cannot be")


def test_a_pickle_with_its_own_step_needs_the_permission_and_is_served_by_a_real_guest(tmp_path, monkeypatch):
    (folder := tmp_path / "churn").mkdir()
    (folder / "own_step.py").write_text(_OWN_STEP)
    monkeypatch.syspath_prepend(folder)
    model = make_pipeline(FunctionTransformer(__import__("own_step").doubled), Ridge()).fit(X, X[:, 0])
    joblib.dump(model, folder / "model.joblib", compress=3)
    assert "churn can execute code" in refusal_of(folder, tmp_path, may_run_code=False)
    report, served = imported(folder, tmp_path)
    assert [one["value"] for one in served.predict(_rows(X))] == pytest.approx(model.predict(X))
    assert (report.runs_code, report.served_as) == (True, "guest")
    assert any(one.startswith("scikit-learn==") for one in served.manifest.environment.requirements)
