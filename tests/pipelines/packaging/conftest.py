import os

import pytest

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
