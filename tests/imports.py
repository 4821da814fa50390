"""Imports a model as a user would."""

import pytest

from noria_components.importing.importing import import_model
from noria_components.importing.records import ImportOptions
from noria_components.runtime import load_model
from noria_core.errors import Refusal


def imported(source, folder, *, rows=(), known=(), may_run_code=True, **options):
    """What the import reports, and the model."""
    given = {"rows": rows, "columns": known, "may_run_code": may_run_code}
    return import_model(source, ImportOptions(**options), folder / "out", **given), load_model(folder / "out")


def refusal_of(source, folder, **options):
    """Its message. It must leave nothing."""
    (folder := folder / "refused").mkdir(exist_ok=True)
    with pytest.raises(Refusal) as refused:
        imported(source, folder, **options)
    assert not list(folder.iterdir())
    return str(refused.value)


def shares(answers):
    return [list(one["probabilities"].values()) for one in answers]


def cut_short(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    return file
