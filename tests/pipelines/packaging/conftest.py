import os
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from noria_components.tables.schema import ReadOptions
from noria_pipelines.local.prediction import predict_file
from tests.serving.models import AGE, JOINED, PLAN, ROW

LOCK = Path(__file__).parents[3] / "requirements/dev.txt"
ROWS = [ROW, {AGE: None, PLAN: "03", JOINED: None}, {AGE: 12.5, PLAN: "unseen", JOINED: "2020-02-29"}]
_CSV = 'joined,年龄 (岁),"plan, ""code"""\n2024-03-01,70,2\n,,03\n2020-02-29,12.5,unseen\n'

HIDE_NORIA = """
import sys
for name in ("noria", "noria_core", "noria_components", "noria_pipelines", "noria_serving"):
    sys.modules[name] = None
"""


@pytest.fixture
def without_noria(tmp_path):
    """The environment of a Python in which importing Noria fails."""
    folder = tmp_path / "hide"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(HIDE_NORIA)
    return os.environ | {"PYTHONPATH": str(folder)}


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)


def fresh_python(folder, *wanted):
    """An environment with nothing but `wanted`. The lock only picks releases that uv's cache has."""
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, "--constraint", LOCK, *wanted)
    return folder / "bin/python"


def answers_of_noria_predict(model_folder, scratch):
    """For ROWS, in the form of the runtime's."""
    (data := scratch / "rows.csv").write_text(_CSV, encoding="utf-8")
    header, *lines = predict_file(model_folder, data, ReadOptions(), ())
    classes = [name.removeprefix("probability:") for name in header[1:]]
    return [
        {"label": first, "probabilities": dict(zip(classes, rest, strict=True))}
        if classes
        else {"value": first}
        for first, *rest in lines
    ]
