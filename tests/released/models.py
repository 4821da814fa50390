"""`python -m tests.released.models` keeps a small model of each sort for this release, with its answers."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from noria_components.runtime import load_model
from noria_core.privacy import switch_off_usage_reports
from tests.released.surface import THIS_RELEASE

# A package as someone would write it for this release. Its kind's model opens only where it is installed.
_PACKAGE = {
    "doubling-1.dist-info/METADATA": "Name: doubling\nVersion: 1\n",
    "doubling-1.dist-info/entry_points.txt": "[noria.kinds]\ndoubling = doubling:KIND\n",
    "doubling.py": """from noria_components.kinds.outside import table_kind

KIND = table_kind(name="doubling", target="number", metric="miss", module=__name__, trials=1)


def loss(prediction, truth):
    return abs(prediction - truth)


def baseline(truths):
    return sum(truths) / len(truths)


def learn(rows, truths, trial):
    return {"factor.txt": str(sum(truths) / sum(row["load"] for row in rows)).encode()}


class Predictor:
    def __init__(self, files):
        self._factor = float(files["factor.txt"])

    def predict(self, rows):
        return [self._factor * row["load"] for row in rows]
""",
}


def answers_of(folder, rows):
    """As a caller gets them, with explanations where the model has any."""
    model = load_model(folder)
    return json.loads(json.dumps((model.explain if model.manifest.explained_rows else model.predict)(rows)))


def write(release, scratch):
    from tests.released import built_models, trained_models

    for name, text in _PACKAGE.items():
        (release / "package" / name).parent.mkdir(parents=True, exist_ok=True)
        (release / "package" / name).write_text(text, encoding="utf-8")
    sys.path.append(str(release / "package"))
    for name, value in trained_models.SMALLER.items():
        pytest.MonkeyPatch().setattr(name, value)
    shutil.rmtree(release / "models", ignore_errors=True)
    for name, make in (trained_models.MAKERS | built_models.MAKERS).items():
        (outputs := scratch / name).mkdir()
        rows = make(outputs)
        folder = shutil.copytree(outputs / "model", release / "models" / name)
        calls = json.dumps({"rows": rows, "answers": answers_of(folder, rows)}, ensure_ascii=False)
        folder.with_name(f"{name}.json").write_text(f"{calls}\n", encoding="utf-8")


if __name__ == "__main__":
    switch_off_usage_reports()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(NORIA_HOME=f"{scratch}/home", OMP_NUM_THREADS="1")
        write(THIS_RELEASE, Path(scratch))
