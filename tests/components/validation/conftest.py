import json

import pytest

from noria_components.tables.reading import read_table
from noria_components.tables.schema import Goal
from noria_components.validation.contract import infer_contract

GOAL = Goal(target="churn", drop=("note",))
HEADER = "age,plan,joined,bonus,note,churn"
ROWS = ["20,basic,2024-01-05,1.5,a,yes", "35,pro,2024-02-10,,b,no", "50,basic,2024-03-15,2.5,c,no"]


@pytest.fixture
def read(tmp_path):
    def read(lines, goal=GOAL, known=()):
        file = tmp_path / "table.csv"
        file.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return read_table(file, goal=goal, known=known)

    return read


@pytest.fixture
def first(read):
    return read([HEADER, *ROWS * 4])


@pytest.fixture
def contract(first):
    return infer_contract(first, GOAL)


@pytest.fixture
def later(read, first):
    """A later version, read as the pipeline reads it: with the first version's types."""
    return lambda *rows, header=HEADER: read([header, *rows], known=first.columns)


@pytest.fixture
def only():
    """A contract of one rule."""

    def only(expectation, severity="critical", **kwargs):
        rule = {"type": expectation, "kwargs": kwargs, "severity": severity}
        return json.dumps({"name": "edited", "expectations": [rule]})

    return only
