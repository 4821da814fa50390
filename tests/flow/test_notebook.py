from pathlib import Path

import nbformat
from nbclient import NotebookClient

from noria_core.settings import Service

NOTEBOOK = Path(__file__).parents[2] / "docs" / "notebook.ipynb"


def test_the_notebook_trains_and_predicts_on_a_remote_installation(stack, team, monkeypatch, tmp_path):
    remote = {
        "NORIA_URL": stack.link_to(Service.PORTAL),
        "NORIA_TOKEN": team.developer.token,
        "NO_PROXY": "*",
    }
    for name, value in (remote | {"NORIA_HOME": tmp_path, "IPYTHONDIR": tmp_path}).items():
        monkeypatch.setenv(name, str(value))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.append(
        nbformat.v4.new_code_cell("accuracy > 0.8, list(answers.index) == list(later.index), len(stored)")
    )
    NotebookClient(notebook, timeout=600).execute()
    assert notebook.cells[-1].outputs[0]["data"]["text/plain"] == "(True, True, 178)"
    assert "trials" in str([cell.get("outputs") for cell in notebook.cells])
