import json
import subprocess
import sys
from zipfile import ZipFile

import mlflow
import pandas as pd

from noria_components.runtime import load_model
from noria_pipelines.packaging.names import package_name
from noria_pipelines.packaging.pyfunc import save_pyfunc
from noria_pipelines.packaging.wheel import write_wheel
from tests.file_models import KINDS, rows_for, write_file_model

# After each answer, it lists the packages that have been needed so far.
_SCRIPT = """
import json, sys
for package, rows in json.load(sys.stdin).items():
    answers = __import__(package).predict(rows)
    print(json.dumps([answers, sorted({"av", "PIL", "scipy", "torch", "cv2"} & sys.modules.keys())]))
"""


def test_each_wheel_answers_with_no_more_than_it_requires(tmp_path, without_noria):
    models = {name: write_file_model(tmp_path / "models" / name, name) for name in KINDS}
    for name, folder in models.items():
        write_wheel(wheel := tmp_path / f"{name}.zip", name, 1, folder)
        with ZipFile(wheel) as archive:
            archive.extractall(tmp_path)
    asked = json.dumps({package_name(name): rows_for(name) for name in KINDS})
    command = [sys.executable, "-c", _SCRIPT]
    printed = subprocess.check_output(command, input=asked, cwd=tmp_path, env=without_noria, text=True)
    answers, imported = zip(*map(json.loads, printed.splitlines()), strict=True)
    assert list(answers) == [load_model(models[name]).predict(rows_for(name)) for name in KINDS]
    assert imported == (["PIL"], ["PIL"], ["PIL"], ["PIL", "av"])
    for name, package in (("objects", "pillow"), ("pitches", "av")):
        about = (tmp_path / f"{package_name(name)}-1.dist-info/METADATA").read_text()
        assert (f"Requires-Dist: {package}>=" in about, "Requires-Dist: onnxruntime>=" in about) == (
            True,
            True,
        )


def test_an_mlflow_model_keeps_each_images_boxes_in_one_cell(tmp_path):
    save_pyfunc(folder := write_file_model(tmp_path / "model", "pages"), tmp_path / "saved")
    model, rows = mlflow.pyfunc.load_model(str(tmp_path / "saved")), rows_for("pages")
    answers = model.predict(pd.DataFrame(rows))
    assert list(answers) == model.metadata.signature.outputs.input_names() == ["prediction", "boxes"]
    assert answers.to_numpy().tolist() == [list(one.values()) for one in load_model(folder).predict(rows)]
