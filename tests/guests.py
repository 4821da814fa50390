"""A model that is a small program, and does what each row's `act` says."""

from noria_components.importing.guest_folder import write_guest
from noria_components.tables.schema import CLASSIFICATION, Column, ColumnType
from noria_core.environments.records import OWN

SCRIPT = """
import os, time

def load(folder, settings):
    limit = float((folder / "inner" / "limit").read_text())

    def answer(columns):
        for act in filter(None, columns["act"]):
            exec(act)
        return {"probabilities": [[0.2, 0.8] if (x or 0) > limit else [0.9, 0.1] for x in columns["x"]]}

    return answer
"""


def acting_model(folder, environment=OWN, script=SCRIPT):
    (source := folder.with_name(f"{folder.name}-source")).mkdir()
    (source / "script.py").write_text(script)
    (source / "limit").write_text("5")
    write_guest(
        folder,
        environment,
        source / "script.py",
        {"inner/limit": source / "limit"},
        kind=CLASSIFICATION,
        inputs=[Column(name="x", type=ColumnType.NUMBER), Column(name="act", type=ColumnType.TEXT)],
        classes=["low", "high"],
        example={"x": 1, "act": None},
    )
    return folder
