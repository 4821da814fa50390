import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_dvc_repro_trains_with_no_server_and_then_has_nothing_to_do(tmp_path):
    for name in ("dvc.yaml", "params.yaml", ".gitignore", ".dvc/config", "data/wine.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    params = tmp_path / "params.yaml"
    params.write_text(params.read_text().replace("budget: 20", "budget: 1"))
    (tmp_path / ".venv").symlink_to(sys.prefix)
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)

    def dvc(*args):
        environment = os.environ | {"DVC_SITE_CACHE_DIR": str(tmp_path / "site")}
        return subprocess.check_output([".venv/bin/dvc", *args], cwd=tmp_path, env=environment, text=True)

    dvc("repro")
    metrics = json.loads((tmp_path / "build/repro/metrics.json").read_bytes())["metrics"]
    assert metrics["log_loss"] < metrics["baseline_log_loss"]
    assert len((tmp_path / "build/repro/predictions.csv").read_text().splitlines()) == 179
    assert json.loads(dvc("status", "--json")) == {}
