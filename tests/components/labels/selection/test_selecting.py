from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from noria_components.labels.answers import only_class
from noria_components.labels.selection import job
from noria_components.labels.selection.picking import pick
from noria_components.labels.selection.records import Selection, SelectionSpec
from noria_components.labels.selection.selecting import select
from noria_components.tables.items import assign_items
from noria_components.tables.schema import Column
from noria_components.tables.table import Table, save_table
from noria_core.jobs.folders import job_folder
from noria_core.jobs.protocol import Shard

ROWS = 2000
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.choice(["007", "NA", "c"], ROWS)
FRAME = pd.DataFrame(
    {f"x{name}": 3.0 * (name == TRUTH) + RANDOM.normal(size=ROWS) for name in ("007", "NA", "c")}
)
SPEC = SelectionSpec(kind="table-classification", target="y", inputs=tuple(FRAME), cache="unused")


def content(labelled, labels=TRUTH):
    frame = FRAME.assign(y=pd.Series(labels, dtype="str").where(labelled))
    columns = (*(Column(name=name, type="number") for name in FRAME), Column(name="y", type="category"))
    table = Table(frame, columns)
    origin = pd.Series("file", index=frame.index).where(labelled)
    return table, assign_items(table, "y", list(FRAME)).assign(origin=origin, candidate=~labelled)


def run(table, items, **spec):
    return select(table, items, SPEC.model_copy(update=spec), Path())


def first(count):
    return np.arange(ROWS) < count


@pytest.mark.parametrize("labelled", [first(0), first(1), first(30) & (TRUTH == "c")])
def test_without_two_classes_it_picks_from_every_class_and_guesses_nothing(labelled):
    table, items = content(labelled)
    found = run(table, items, pick=12, audit=True)
    assert len(set(TRUTH[items["item"].isin(found.picks)])) == 3
    assert (len(found.picks), found.guesses, found.suspects, found.accuracy) == (12, {}, {}, None)


def test_picks_are_doubtful_candidates_and_a_share_of_test_items_that_ignores_the_model():
    table, items = content(first(300))
    found = run(table, items, pick=100)
    picked = items[items["item"].isin(found.picks)]
    assert len(picked) == 100
    assert picked["candidate"].all()
    test = set(picked["item"][picked["split"] == "test"])
    assert len(test) == pytest.approx(15, abs=2)
    assert test <= set(run(*content(first(300), TRUTH[::-1]), pick=100).picks)
    assert np.median([found.guesses[item].confidence for item in set(found.picks) - test]) < 0.8


@pytest.mark.parametrize("wanted", [1, 19, 20, 500])
def test_it_picks_no_more_than_there_are(wanted):
    picks = run(*content(first(ROWS - 20)), pick=wanted).picks
    assert len(set(picks)) == len(picks) == min(wanted, 20)


def test_a_class_that_the_model_mistakes_with_confidence_is_found():
    random = np.random.default_rng(0)
    known, pool = random.normal(size=(200, 4)), random.normal(size=(1000, 4))
    pool[:20] += 15
    chance = np.where(np.arange(1000) < 20, 1.0, random.random(1000))
    assert pick(pool, np.c_[chance, 1 - chance], known, np.arange(200) % 2, 40, random).min() < 20


@pytest.mark.parametrize(("labels", "caution"), [(12, 0.35), (300, 0.03)])
def test_guesses_cover_the_training_candidates_and_promise_no_more_than_they_keep(labels, caution):
    table, items = content(first(labels))
    guesses, truth = run(table, items).guesses, dict(zip(items["item"], TRUTH, strict=True))
    assert set(guesses) == set(items["item"][items["candidate"] & (items["split"] == "train")])
    right = np.mean([only_class(guess.answer) == truth[item] for item, guess in guesses.items()])
    promised = np.mean([guess.confidence for guess in guesses.values()])
    assert right - caution < promised < right + 0.03


def test_machine_labels_are_never_scored_on():
    table, items = content(first(600))
    test = first(600) & (items["split"] == "test")
    found = run(table, items)
    assert (found.test_items, found.trained_on) == (test.sum(), 600 - test.sum())
    assert found.accuracy > 0.9
    items.loc[test, "origin"] = np.resize(["model", "rules"], test.sum())
    found = run(table, items)
    assert (found.accuracy, found.test_items) == (None, 0)


def test_the_audit_finds_swapped_labels_and_offers_the_true_ones():
    table, items = content(first(ROWS), np.where(first(60), np.where(TRUTH == "c", "NA", "c"), TRUTH))
    suspects = run(table, items, audit=True).suspects
    swapped = dict(zip(items["item"][:60], TRUTH, strict=False))
    assert sum(swapped.get(item) == only_class(guess.answer) for item, guess in suspects.items()) >= 45
    assert len(suspects) < 75
    assert set(list(suspects)[:20]) <= set(swapped)


@pytest.mark.parametrize(("kind", "code"), [("table-classification", 0), ("table-regression", 2)])
def test_the_job_writes_a_selection_or_a_refusal(tmp_path, kind, code):
    shard, (table, items) = Shard(job_folder(tmp_path, "picking")), content(first(100))
    shard.create(SPEC.model_dump() | {"kind": kind, "pick": 5})
    save_table(table, shard.inputs / "table.parquet")
    items.to_parquet(shard.inputs / "items.parquet")
    assert job.run(shard) == code
    if code:
        assert "need classes" in shard.files.refusal.read_text()
    else:
        assert len(Selection.model_validate_json((shard.outputs / "selection.json").read_bytes()).picks) == 5
