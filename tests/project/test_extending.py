"""The package that docs/extending.md builds, and what a kind from another package may get wrong."""

import csv
import json
import sys
import tomllib
from datetime import datetime
from importlib import import_module

import pandas as pd
import pytest

from noria_components.capabilities.checks import check
from noria_components.kinds.outside import table_kind
from noria_components.runtime import InputError, load_model
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Goal, ReadOptions
from noria_components.tables.splits import split_table
from noria_components.training.options import Options
from noria_core import extensions
from noria_core.errors import NoriaError, Refusal
from tests.manual import Page
from tests.own_kinds import train_own

VOTING = """
from collections import Counter
from noria_components.kinds.outside import table_kind

KIND = table_kind(name="voting", target="class", metric="misses", module=__name__, trials=1)
heard, answers = [], {"red": "007", "blue": "NA"}
loss = lambda prediction, truth: float(prediction != truth)
baseline = lambda truths: Counter(truths).most_common(1)[0][0]

def learn(rows, truths, trial):
    heard.extend(rows)
    return {}

class Predictor:
    def __init__(self, files): ...
    def predict(self, rows):
        heard.extend(rows)
        return [answers.get(row["colour"], row["colour"]) for row in rows if row["colour"] != "none at all"]
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    page = Page("extending.md", tmp_path_factory.mktemp("clone"), PYTHONPATH=site)
    files = page.files() | {"acme_noria/voting.py": VOTING}
    project = tomllib.loads(files.pop("pyproject.toml"))["project"]
    project["entry-points"]["noria.kinds"]["voting"] = "acme_noria.voting:KIND"
    files["acme_noria-1.0.dist-info/METADATA"] = f"Name: {project['name']}\nVersion: {project['version']}\n"
    files["acme_noria-1.0.dist-info/entry_points.txt"] = "".join(
        f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
        for group, points in project["entry-points"].items()
    )
    for name, text in files.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text, encoding="utf-8")
    return page


@pytest.fixture
def installed(page, monkeypatch):
    monkeypatch.syspath_prepend(page.variables["PYTHONPATH"])
    monkeypatch.setattr("noria_components.capabilities.registry._unlisted", {})
    extensions._registered.cache_clear()
    yield
    extensions._registered.cache_clear()
    for name in [name for name in sys.modules if name.startswith("acme_noria")]:
        del sys.modules[name]


@pytest.fixture
def voting(installed, tmp_path):
    """Each row is there three times."""
    rows = [("red" if n % 3 else "blue", n % 7, f"2024-01-{n % 28 + 1:02}") for n in range(84)] * 3
    frame = pd.DataFrame(rows, columns=["colour", "size", "day"])
    frame.assign(sort=frame["colour"].map({"red": "007", "blue": "NA"})).to_csv(
        tmp_path / "t.csv", index=False
    )
    goal = Goal(kind="voting", target="sort")
    table, items = split_table(read_table(tmp_path / "t.csv", ReadOptions(), goal), goal, list(frame))
    return train_own(tmp_path, table, goal, items, Options())


def test_the_kind_trains_and_answers_and_needs_its_package(page):
    printed = page.run("A kind")
    rows = list(csv.DictReader(printed[printed.index("proline,prediction") :].splitlines()))
    assert len(rows) == 178
    assert 0.75 < sum(float(row["prediction"]) >= float(row["proline"]) for row in rows) / 178 < 0.97
    with pytest.raises(Refusal, match='"stock-level" comes from a package that is not installed'):
        load_model(page.folder / "model")


def test_the_policy_runs_two_at_once(page):
    assert json.loads(page.run("A policy"))["mean_completion_s"] == 150


def test_the_capability_answers_and_passes_the_shared_checks(page, installed):
    *_, (answer,) = csv.reader(page.run("A capability").splitlines())
    assert [span["text"] for span in json.loads(answer)["spans"]] == ["AC-10423", "AC-77001"]
    check(import_module("acme_noria.cards").ORDER_NUMBERS, page.folder / "orders")


def test_a_learner_gets_one_form_of_each_cell_and_no_copy_of_a_test_row(voting):
    assert (voting.result.test.values, voting.model.manifest.classes) == ({"misses": 0}, ("007", "NA"))
    assert voting.result.baseline.value > 0
    assert voting.items.groupby("group")["split"].nunique().max() == 1
    heard = sys.modules["acme_noria.voting"].heard
    row = {"day": "2024/1/5", "size": "", "colour": " red", "other": 1}
    assert voting.model.predict([row]) == [{"label": "007"}]
    assert list(heard[-1].items()) == [
        ("colour", "red"),
        ("size", None),
        ("day", datetime.fromisoformat("2024-01-05")),
    ]
    assert [type(cell) for cell in heard[0].values()] == [str, float, datetime]
    with pytest.raises(InputError, match='Row 1, column "size"'):
        voting.model.predict([row | {"size": "large"}])
    with pytest.raises(NoriaError, match="'green', which is not one of the classes"):
        voting.model.predict([row | {"colour": "green"}])
    with pytest.raises(NoriaError, match="0 answers for 1 rows"):
        voting.model.predict([row | {"colour": "none at all"}])


def test_a_learner_may_change_the_rows_that_it_gets(installed, request):
    sizes = []
    import_module("acme_noria.voting").learn = lambda rows, truths, trial: (
        sizes.extend(row.pop("size") for row in rows) or {}
    )
    assert len(request.getfixturevalue("voting").items) < len(sizes)


@pytest.mark.parametrize("files", [{"../trees": b""}, {"manifest.json": b""}, {"trees": "text"}, None])
def test_files_that_no_model_folder_holds_are_refused_at_the_first_trial(installed, request, files):
    import_module("acme_noria.voting").learn = lambda rows, truths, trial: files
    with pytest.raises(Refusal, match="bytes by plain file names"):
        request.getfixturevalue("voting")


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"metric": "accuracy"}, "another name"),
        ({"target": "none"}, "is .number"),
        ({"trials": 0}, "one trial"),
    ],
)
def test_a_kind_that_cannot_work_is_refused_where_it_is_declared(wrong, message):
    with pytest.raises(ValueError, match=message):
        table_kind(**{"name": "k", "target": "class", "metric": "misses", "module": "m"} | wrong)
