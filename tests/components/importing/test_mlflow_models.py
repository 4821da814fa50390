"""Models that MLflow itself saved. One has a real guest, and the others' script runs in this process."""

import lightgbm
import mlflow
import numpy as np
import pandas as pd
import pytest
import xgboost
from mlflow.models import infer_signature
from PIL import Image
from sklearn.linear_model import LogisticRegression

from noria_components.importing.identifying import identify
from noria_components.importing.importing import import_model
from noria_components.importing.pyfunc_folder import own_environment
from noria_components.importing.records import ImportOptions
from noria_components.runtime import load_model
from noria_core.errors import Forbidden, Refusal
from tests.in_process import guests_in_process

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame({"age": RANDOM.integers(80, size=80), "spent €": RANDOM.normal(size=80)})
OLD = TABLE["age"] > 40
ROWS = TABLE.to_dict("records")
NEEDS = {"pip_requirements": ["mlflow"]}


@pytest.fixture
def source(tmp_path):
    return tmp_path / "churn"


@pytest.fixture
def imported(source, monkeypatch):
    guests_in_process(monkeypatch)

    def run(**options):
        done = import_model(source, ImportOptions(**options), source.with_name("out"), may_run_code=True)
        return done, load_model(source.with_name("out"))

    return run


def save_code(source, expression, inputs=TABLE, **more):
    """A model from code, whose `predict` returns `expression` of `x`."""
    (file := source.with_name("program.py")).write_text(
        "import mlflow, numpy as np, pandas as pd\n"
        "class Model(mlflow.pyfunc.PythonModel):\n"
        "    def predict(self, context, model_input, params=None):\n"
        f"        x = model_input; return {expression}\n"
        "mlflow.models.set_model(Model())"
    )
    mlflow.pyfunc.save_model(
        source, python_model=str(file), signature=infer_signature(inputs), **NEEDS | more
    )


def test_a_pickled_estimator_needs_the_permission_and_answers_from_a_guest(source, tmp_path):
    estimator = LogisticRegression().fit(TABLE, np.where(OLD, "old", "young"))
    signature = infer_signature(TABLE)
    mlflow.sklearn.save_model(estimator, source, serialization_format="pickle", signature=signature, **NEEDS)
    with pytest.raises(Forbidden):
        import_model(source, ImportOptions(), tmp_path / "out")
    done = import_model(source, ImportOptions(), tmp_path / "out", may_run_code=True)
    model = load_model(tmp_path / "out")
    assert (done.format, done.served_as, model.manifest.classes) == ("mlflow", "guest", ("old", "young"))
    shares = [list(answer["probabilities"].values()) for answer in model.predict(ROWS)]
    assert np.allclose(shares, estimator.predict_proba(TABLE), rtol=1e-9, atol=0)


@pytest.mark.parametrize("flavour", ["lightgbm", "xgboost", "sklearn"])
def test_a_plain_file_goes_to_its_own_importer(source, imported, flavour):
    if flavour == "lightgbm":
        rows = lightgbm.Dataset(TABLE.to_numpy(), OLD)
        own = lightgbm.train({"objective": "binary", "verbose": -1, "num_threads": 1}, rows, 20)
    else:
        own = (
            xgboost.XGBClassifier(n_estimators=3, n_jobs=1) if flavour == "xgboost" else LogisticRegression()
        )
        own.fit(TABLE, OLD.astype(int))
    more = {"serialization_format": "skops"} if flavour == "sklearn" else {}
    getattr(mlflow, flavour).save_model(own, source, signature=infer_signature(TABLE), **NEEDS, **more)
    assert not identify(source).runs_code
    _, model = imported()
    assert (model.manifest.environment, [one.name for one in model.manifest.inputs]) == (None, list(TABLE))
    assert np.mean([answer["label"] == "1" for answer in model.predict(ROWS)] == OLD) > 0.95


@pytest.mark.parametrize(
    ("expression", "options", "answer"),
    [
        ("x['age'] * 0.5", {}, {"value": 25.0}),
        ("x['age'] + 1", {"kind": "table-regression"}, {"value": 51.0}),
        ("np.where(x['age'] > 40, 'b', 'a')", {"classes": ("b", "a")}, {"b": 1, "a": 0}),
        ("(x['age'] > 40).astype(int)", {"classes": ("a", "b")}, {"a": 0, "b": 1}),
        ("x['age'] / 200", {"classes": ("a", "b")}, {"a": 0.75, "b": 0.25}),
        (
            "pd.DataFrame({'b': x['age'] / 200, 'a': 1 - x['age'] / 200})",
            {"classes": ("a", "b")},
            {"a": 0.75, "b": 0.25},
        ),
        ("{'n': x['age'].values, 'no': x['age'] * np.nan}", {}, {"outputs": {"n": 50, "no": None}}),
    ],
)
def test_whatever_a_pyfunc_returns_becomes_an_answer(source, imported, expression, options, answer):
    save_code(source, expression)
    done, model = imported(**options)
    (given,) = model.predict([{"spent €": 1, "age": 50.0}])
    assert given.get("probabilities", given) == answer
    assert bool(done.warnings) == ("outputs" in answer)


def test_cells_reach_it_in_the_types_of_its_signature(source, imported):
    row = {"n": 2**60 + 1, "yes": True, "at": pd.Timestamp("2024-03-01"), "word": "007"}
    save_code(source, "[{'seen': repr(list(row))} for row in x.values]", pd.DataFrame([row]))
    _, model = imported()
    assert model.predict([row | {"at": "2024-03-01"}]) == [{"outputs": {"seen": repr(list(row.values()))}}]
    assert model.predict([row | {"n": None}])[0]["outputs"]["seen"].startswith("[nan, True")


def test_tensors_are_a_table_or_go_through_a_signature(source, imported, tmp_path):
    save_code(source, "x.sum(axis=1)", np.zeros((1, 2), "float32"))
    assert imported(columns=("a", "b"))[1].predict([{"b": 1, "a": 2}]) == [{"value": 3}]
    source.rename(tmp_path / "flat")
    save_code(source, "x.mean(axis=(1, 2))", np.zeros((1, 4, 4, 3), "float32"))
    _, model = imported(classes=tuple("rgb"), signature={"image": {"divisor": 1}, "gives": "logits"})
    Image.new("RGB", (9, 9), "blue").save(tmp_path / "sky.png")
    assert model.predict([{"file": tmp_path / "sky.png"}])[0]["label"] == "b"


def test_its_own_example_is_the_last_resort(source, imported, tmp_path):
    towns, rule = pd.DataFrame({"town": ["Oslo"]}), "[{'Oslo': 1.5}[town] for town in x['town']]"
    save_code(source, rule, towns)
    with pytest.raises(Refusal, match=r"churn answers no made-up row \(KeyError"):
        imported()
    source.rename(tmp_path / "without")
    save_code(source, rule, towns, input_example=towns)
    done, model = imported()
    assert (model.manifest.example, "input_example" in done.warnings[0]) == ({"town": "Oslo"}, True)


@pytest.mark.parametrize(("line", "standalone"), [("acorn", False), ("numpy==1.23.5", True)])
def test_requirements_that_clash_with_norias_stand_alone(source, line, standalone):
    source.mkdir()
    (source / "requirements.txt").write_text(f"mlflow\n{line}")
    assert own_environment(source, "churn", None).standalone == standalone


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("", "MLmodel of churn is damaged"),
        ("flavors: [", "not YAML"),
        ("flavors: !!python/name:os.getcwd ''", "not YAML"),
        ("flavors: {onnx: {}}\nsignature: {inputs: '[{'}", "signature.inputs is wrong"),
        ("flavors: {onnx: {data: model.onnx}}", "churn lacks its file model.onnx"),
        ("flavors: {onnx: {data: ../outside.onnx}}", "lacks its file"),
        ("flavors: {spark: {}}", "no flavour that Noria can serve"),
        ("flavors: {python_function: {loader_module: acorn}}", 'does not work in the environment "noria"'),
    ],
)
def test_a_damaged_folder_is_named_and_writes_nothing(source, imported, text, refusal):
    source.mkdir()
    source.with_name("outside.onnx").write_text("x")
    (source / "MLmodel").write_text(text)
    with pytest.raises(Refusal, match=refusal):
        imported()
    assert not source.with_name("out").exists()
