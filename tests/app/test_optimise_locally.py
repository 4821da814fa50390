"""`noria models optimise --out`, with the job's real processes and a real method."""

import json

import pytest
from typer.testing import CliRunner

from noria.cli.main import build
from noria_components.optimising.records import OptimiseOptions
from noria_core.errors import Conflict
from noria_pipelines.local.migrating import optimise_locally
from tests.graphs import imported
from tests.migrations import CLASSES, network, rows
from tests.samples import saved


def test_a_folder_is_optimised_and_its_report_is_printed(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    imported(tmp_path / "source", network(), classes=CLASSES, target="y")
    data, out = saved(rows(), tmp_path / "rows.csv"), tmp_path / "my 100% 数据"
    words = ["models", "optimise", tmp_path / "source", "--data", data, "--out", out]
    done = CliRunner().invoke(
        build({"models"}), [*map(str, words), "--method", "fuse", "--provider", "cpu", "--budget", "40"]
    )
    assert done.exit_code == 0, done.output
    lines = {line[:20].strip(): line[20:].split() for line in done.stdout.splitlines()}
    assert lines["accuracy"] == ["1.0000", "1.0000"]
    assert lines["fuse on cpu"][-1] == "chosen"
    assert float(lines["size, MB"][-1]) > 50
    assert json.loads((out / "report/migration.json").read_bytes())["result"]["memory_mb"] > 5
    assert sorted(one.name for one in tmp_path.iterdir()) == [out.name, "rows.csv", "source"]


def test_the_source_is_never_replaced(tmp_path):
    imported(source := tmp_path / "source", network(), classes=CLASSES)
    with pytest.raises(Conflict, match="would be lost"):
        optimise_locally(source, source, OptimiseOptions())
