"""The README's commands, after pip has installed the last commit from its git URL with no pins."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clean_machines import Shell, network_settings
from tests.samples import TARGET, customers, saved

pytestmark = pytest.mark.installations

ROOT = Path(__file__).parents[2]


@pytest.fixture
def programs(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--quiet", f"git+{ROOT.as_uri()}"], check=True)
    yield tmp_path / "venv/bin"
    shutil.rmtree(tmp_path / "venv")


def test_the_readmes_commands_work_as_they_are_written(programs, tmp_path):
    lines = re.findall(r"^noria .*", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    commands = [shlex.split(line, comments=True) for line in lines]
    shell = Shell(tmp_path / "user", programs, network_settings())
    saved(customers().rename(columns={TARGET: "Churn"}), shell.folder / "churn.csv")
    shell.run("pip", "check")
    try:
        printed = {words[1]: shell.run(*words) for words in commands}
    finally:
        shell.run("noria", "down")
    assert "/v1/models/churn/predict" in printed["run"]
    assert printed["down"] == "Noria is down.\n"
