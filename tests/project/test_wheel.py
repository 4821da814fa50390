"""The wheel, installed in an environment that cannot see the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.samples import TARGET, customers, saved

ROOT = Path(__file__).parents[2]
SHIPPED = """
from pathlib import Path
import noria, noria_dags
from noria_core.database.migration import upgrade
from noria_core.settings import load_settings
upgrade(load_settings())
print(Path(noria.__file__).parents[1])
"""


@pytest.mark.wheel
def test_the_wheel_holds_every_file_and_trains_outside_the_checkout(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    uv, programs = find_uv_bin(), tmp_path / "venv/bin"
    run(uv, "build", "--quiet", "--out-dir", "dist", ROOT)
    run(uv, "venv", "--quiet", "--python", sys.executable, "venv")
    (wheel,) = tmp_path.glob("dist/*.whl")
    run(
        uv,
        "pip",
        "install",
        "--quiet",
        "--python",
        "venv",
        "--constraint",
        ROOT / "requirements/dev.txt",
        wheel,
    )

    installed = Path(run(programs / "python", "-I", "-c", SHIPPED).strip())
    assert installed.is_relative_to(tmp_path)
    sources = [
        (package.parent, file) for package in ROOT.glob("[a-z]*/noria*/") for file in package.rglob("*.*")
    ]
    names = [file.relative_to(top) for top, file in sources if file.suffix != ".pyc"]
    assert len(names) > 200
    assert [name for name in names if not (installed / name).exists()] == []

    data = saved(customers(), tmp_path / "a.csv")
    trained = run(
        programs / "noria", "train", data, "--target", TARGET, "--out", "m", "--budget", "1", "--json"
    )
    assert json.loads(trained)["metrics"]["accuracy"] > 0.9
    assert len(run(programs / "noria", "predict", "m", data).splitlines()) == 301
