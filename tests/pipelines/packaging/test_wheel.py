import importlib
import json
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from noria_components.runtime import InputError, load_model
from noria_pipelines.packaging import shipping
from noria_pipelines.packaging.names import Format, file_name, package_name
from noria_pipelines.packaging.wheel import write_wheel
from tests.pipelines.packaging.conftest import ROWS, answers_of_noria_predict, fresh_python, uv
from tests.serving.models import AGE, CLASSES, JOINED, PLAN, ROW, write_model

ASK = """
import importlib, json, sys
models = [importlib.import_module(name) for name in sys.argv[1:]]
rows = json.load(sys.stdin)
print(json.dumps([[one.predict(rows), hasattr(one._runtime.noria_core.errors, "LATER")] for one in models]))
"""


def wheel_of(model_folder, name, version):
    file = model_folder.parent / file_name(name, version, Format.WHEEL)
    write_wheel(file, name, version, model_folder)
    return file


@pytest.fixture(scope="module")
def churn(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("wheel") / "model")


@pytest.fixture
def churn_model(churn, tmp_path, monkeypatch):
    """Imported here, beside Noria."""
    with zipfile.ZipFile(wheel_of(churn, "churn", 2)) as wheel:
        wheel.extractall(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("churn_model")
    for name in [name for name in sys.modules if name.startswith("churn_model")]:
        del sys.modules[name]


def test_wheels_of_different_runtimes_share_an_environment_without_noria(churn, tmp_path, monkeypatch):
    def ask(*packages):
        command = [python, "-I", "-c", ASK, *packages]
        return json.loads(subprocess.check_output(command, input=json.dumps(ROWS), text=True))

    first, prices = wheel_of(churn, "churn", 2), write_model(tmp_path / "prices", classes=())
    later = dict(shipping.runtime_sources())
    later["noria_core/errors.py"] += b"\nLATER = True\n"
    monkeypatch.setattr(shipping, "runtime_sources", lambda: later)
    python = fresh_python(tmp_path / "venv", first, wheel_of(prices, "acme.2024-prices", 11))
    expected = [answers_of_noria_predict(folder, tmp_path) for folder in (churn, prices)]
    assert ask("churn_model", "acme_2024_prices_model") == [[expected[0], False], [expected[1], True]]
    uv("pip", "uninstall", "--python", python, "churn-model")
    assert ask("acme_2024_prices_model") == [[expected[1], True]]


def test_beside_noria_it_uses_its_own_runtime_and_describes_itself(churn_model, churn):
    assert churn_model.InputError is not InputError
    assert churn_model.explain(iter(ROWS)) == load_model(churn).explain(ROWS)
    assert churn_model.predict([churn_model.EXAMPLE])[0]["label"] in churn_model.CLASSES
    assert churn_model.INPUTS == {AGE: "number", PLAN: "category", JOINED: "datetime"}
    assert (churn_model.CLASSES, churn_model.__version__) == (CLASSES, "2")


def test_it_takes_a_dataframe_of_pandas_own_types(churn_model, churn):
    frame = pd.DataFrame(ROWS).astype({AGE: "Float64", PLAN: "category", JOINED: "datetime64[us]"})
    assert churn_model.predict(frame) == load_model(churn).predict(ROWS)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [(ROW, "list of rows"), ("a.csv", "list of rows"), (7, "list of rows"), ([{}], "no column")],
)
def test_what_is_not_rows_is_refused(churn_model, rows, cause):
    with pytest.raises(churn_model.InputError, match=cause):
        churn_model.predict(rows)


@pytest.mark.parametrize(
    ("name", "package"),
    [("churn", "churn_model"), ("acme.q_1-x", "acme_q_1_x_model"), ("2024-sales", "model_2024_sales")],
)
def test_every_name_gives_a_package_that_can_be_imported(name, package):
    assert package_name(name) == package
