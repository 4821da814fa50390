import json
import subprocess
import sys
from zipfile import ZipFile

import mlflow
import pytest

from noria_components.runtime import load_model
from noria_components.tables.schema import ReadOptions
from noria_pipelines.local.prediction import predict_file
from noria_pipelines.packaging.names import package_name
from noria_pipelines.packaging.pyfunc import save_pyfunc
from noria_pipelines.packaging.wheel import write_wheel
from tests.kinds import HOURS, LOAD, NAMES, model_of, new_rows, traffic


def test_each_kinds_wheel_answers_where_noria_is_not_installed(tmp_path, without_noria):
    rows = {name: json.loads(new_rows(name).to_json(orient="records")) for name in NAMES}
    for name in NAMES:
        write_wheel(wheel := tmp_path / f"{name}.zip", name, 1, model_of(name))
        with ZipFile(wheel) as archive:
            archive.extractall(tmp_path)
    script = (
        "import json, sys; asked = json.load(sys.stdin);"
        "print(json.dumps([__import__(package).predict(rows) for package, rows in asked.items()]))"
    )
    asked = json.dumps({package_name(name): rows[name] for name in NAMES}).encode()
    run = subprocess.run(
        [sys.executable, "-c", script], input=asked, cwd=tmp_path, env=without_noria, capture_output=True
    )
    assert run.returncode == 0, run.stderr.decode()
    assert json.loads(run.stdout) == [load_model(model_of(name)).predict(rows[name]) for name in NAMES]


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("forecasts", [new_rows("forecasts"), traffic(HOURS, 3).drop(columns=LOAD)]),
        ("clusters", [new_rows("clusters")]),
    ],
)
def test_an_mlflow_model_has_the_columns_of_noria_predict(tmp_path, name, frames):
    save_pyfunc(model_of(name), tmp_path / "saved")
    model = mlflow.pyfunc.load_model(str(tmp_path / "saved"))
    for frame in frames:
        frame.to_csv(tmp_path / "rows.csv", index=False)
        header, *lines = predict_file(model_of(name), tmp_path / "rows.csv", ReadOptions(), ())
        answers = model.predict(frame)
        assert list(answers) == model.metadata.signature.outputs.input_names() == header
        assert answers.to_numpy().tolist() == lines
