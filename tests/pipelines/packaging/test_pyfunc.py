import importlib.util
import io
import json
import subprocess
import sys

import mlflow
import pandas as pd
import pytest

from noria_components.runtime import load_model
from noria_pipelines.packaging.pyfunc import MODEL_FOLDER, save_pyfunc
from tests.serving.models import AGE, CLASSES, JOINED, PLAN, ROW, write_model

HEADER = 'id,"plan, ""code""",年龄 (岁),joined\n'


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pyfunc")
    save_pyfunc(write_model(folder / "any name"), folder / "saved")
    return folder / "saved"


@pytest.mark.parametrize(
    "lines",
    ["1,03,20,2024-01-02\n2,2,70,2024-02-03\n", "1,03,,\n2,,70.5,\n", "1,x, ,20240102\n2,1,7,20240203\n", ""],
    ids=["int64", "nan", "strings", "no rows"],
)
def test_a_csv_as_pandas_reads_it_gets_the_runtimes_answers(saved, lines):
    as_typed = pd.read_csv(io.StringIO(HEADER + lines), dtype=str, keep_default_na=False)
    expected = load_model(saved / MODEL_FOLDER).predict(as_typed.to_dict("records"))
    answers = mlflow.pyfunc.load_model(str(saved)).predict(pd.read_csv(io.StringIO(HEADER + lines)))
    assert list(answers.columns) == ["prediction", *(f"probability:{name}" for name in CLASSES)]
    assert answers.to_numpy().tolist() == [
        [each["label"], *each["probabilities"].values()] for each in expected
    ]


def test_a_regressor_keeps_the_index_and_takes_pandas_own_types(tmp_path):
    save_pyfunc(write_model(tmp_path / "model", classes=()), tmp_path / "saved")
    frame = pd.DataFrame([ROW, dict.fromkeys(ROW)], index=[7, 3])
    frame = frame.astype({AGE: "Int64", PLAN: "category", JOINED: "datetime64[us]"})
    answers = mlflow.pyfunc.load_model(str(tmp_path / "saved")).predict(frame)
    first, second = load_model(tmp_path / "model").predict([ROW, dict.fromkeys(ROW)])
    assert answers.to_dict() == {"prediction": {7: first["value"], 3: second["value"]}}


def test_it_has_a_signature_and_pinned_requirements_and_no_pickle(saved):
    assert mlflow.models.Model.load(saved).signature.inputs.input_names() == [AGE, PLAN, JOINED]
    pins = dict(line.split("==") for line in (saved / "requirements.txt").read_text().splitlines())
    assert set(pins) == {"lightgbm", "mlflow", "numpy", "pandas", "pydantic"}
    assert not list(saved.rglob("*.pkl"))


def test_loading_it_shadows_nothing_of_noria(saved):
    mlflow.pyfunc.load_model(str(saved))
    (package,) = (saved / "code").iterdir()
    assert package.name.startswith("noria_runtime_")
    assert str(saved) not in importlib.util.find_spec("noria_components.runtime").origin


def test_it_answers_its_example_where_noria_is_not_installed(saved, without_noria):
    script = (
        "import sys, mlflow; assert sys.modules['noria_core'] is None;"
        "model = mlflow.pyfunc.load_model(sys.argv[1]);"
        "print(model.predict(model.input_example).to_json(orient='records'))"
    )
    run = subprocess.run([sys.executable, "-c", script, saved], env=without_noria, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    model = load_model(saved / MODEL_FOLDER)
    (expected,) = model.predict([model.manifest.example])
    (answer,) = json.loads(run.stdout)
    assert answer["prediction"] == expected["label"]
    assert answer["probability:007"] == pytest.approx(expected["probabilities"]["007"])
