import json
import shutil
import subprocess
import sys

import pytest

from noria_components.runtime import FORMAT_VERSION, load_model
from noria_core.errors import Refusal

ANSWER_THE_EXAMPLE = """
import json, sys
from noria_components.runtime import load_model
model = load_model(sys.argv[1])
print(json.dumps([model.predict([model.manifest.example]), list(sys.modules)]))
"""


@pytest.fixture
def copy(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "model")


def test_another_process_answers_alike_without_heavy_libraries(folder, model):
    output = subprocess.check_output([sys.executable, "-c", ANSWER_THE_EXAMPLE, folder])
    answers, modules = json.loads(output)
    assert answers == model.predict([model.manifest.example])
    heavy = {"pandas", "sklearn", "scipy", "torch", "lightgbm", "xgboost", "optuna", "mlflow"}
    assert not heavy & set(modules)


def test_a_newer_format_is_refused(copy):
    (copy / "manifest.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1, "novelty": 1}))
    with pytest.raises(Refusal, match=f"format version {FORMAT_VERSION + 1}.*Upgrade Noria"):
        load_model(copy)


def test_a_folder_without_a_manifest_is_refused(tmp_path):
    with pytest.raises(Refusal, match="is not a model folder"):
        load_model(tmp_path)


def test_any_file_cut_short_or_lost_is_named(copy):
    files = sorted(copy.iterdir())
    assert {file.suffix for file in files} == {".json", ".txt", ".npy", ".npz"}
    for file in files:
        content = file.read_bytes()
        file.write_bytes(content[: len(content) // 2])
        with pytest.raises(Refusal, match=f"damaged: {file.name}"):
            load_model(copy)
        file.unlink()
        with pytest.raises(Refusal, match=file.name):
            load_model(copy)
        file.write_bytes(content)


def test_a_manifest_cannot_name_a_file_outside_its_folder(copy):
    manifest = json.loads((copy / "manifest.json").read_bytes())
    manifest["files"]["../other.txt"] = ""
    (copy / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(Refusal, match=r"manifest\.json is wrong at files"):
        load_model(copy)
