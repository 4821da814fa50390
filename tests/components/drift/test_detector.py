import numpy as np
import pandas as pd
import pytest

from noria_components.drift.detector import Detector
from noria_components.drift.sampling import Sample, sample_of
from noria_components.runtime import load_model
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Column
from noria_components.tables.table import Table
from noria_components.training.evaluation import rows_of
from tests.embedded import beep
from tests.file_models import write_file_model
from tests.furniture import picture
from tests.kinds import LOAD, model_of
from tests.monitored import members
from tests.serving.models import AGE, JOINED, PLAN, write_model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("model"))


def sampled(manifest, frame, trained=()):
    items = pd.DataFrame({"item": frame.index, "split": np.resize(["train", "test"], len(frame))})
    return sample_of(manifest, Table(frame, ()), items, trained)


def judged(folder, known, rows, **options):
    model = load_model(folder)
    return Detector(folder, sampled(model.manifest, known)).judge(rows, model.predict(rows), **options)


def drifted(found):
    return {(shift.name, shift.aspect) for shift in found.drifted}


def test_later_dates_and_other_spellings_are_no_drift(folder):
    window = members(300, seed=1, year=2031)
    rows = [row | {AGE: str(row[AGE]), PLAN: int(row[PLAN])} for row in rows_of(window)]
    found = judged(folder, members(600), rows)
    assert (found.drifted, found.unseen) == ([], {})
    assert {shift.name for shift in found.shifts} == {AGE, PLAN, JOINED, "label", "confidence"}


def test_the_input_that_moved_is_named_unless_it_is_ignored(folder):
    rows = rows_of(members(300, seed=1, ages=(0, 25), plans=["1"]))
    assert {(AGE, "values"), (PLAN, "values"), ("label", "output")} <= drifted(
        judged(folder, members(600), rows)
    )
    assert AGE not in {shift.name for shift in judged(folder, members(600), rows, ignore=[AGE]).shifts}


@pytest.mark.parametrize(("origin", "count", "is_quiet"), [("truth", 400, True), ("votes", 60, False)])
def test_a_shift_that_the_version_has_learned_from_is_no_drift(folder, origin, count, is_quiet):
    model = load_model(folder)
    frame = pd.concat([members(2000), members(count, seed=1, ages=(70, 90))], ignore_index=True)
    items = pd.DataFrame({"item": frame.index, "split": np.resize(["train", "test"], len(frame))})
    items = items.assign(request=items["item"].where(items.index >= 2000), origin=origin)
    sample = sample_of(model.manifest, Table(frame, ()), items)
    detector = Detector(folder, sample, Detector(folder, sample).saved())

    def is_drift(ages):
        rows = rows_of(members(300, seed=2, ages=ages))
        return bool(detector.judge(rows, model.predict(rows)).drifted)

    assert [is_drift(ages) for ages in ((70, 90), (0, 25))] == [not is_quiet, True]


def test_a_shift_that_is_certain_but_small_is_no_drift(folder):
    found = judged(folder, members(5000), rows_of(members(5000, seed=1, ages=(6, 90))))
    (age,) = [shift for shift in found.shifts if shift.name == AGE]
    assert (age.p < 1e-6, age.drifted) == (True, False)


def test_a_counter_is_watched_only_for_gaps(folder):
    known = members(600).assign(**{AGE: np.arange(600.0)})
    window = members(300, seed=1).assign(**{AGE: np.arange(900.0, 1200)})
    assert AGE not in dict(drifted(judged(folder, known, rows_of(window))))
    window.loc[::2, AGE] = np.nan
    assert (AGE, "gaps") in drifted(judged(folder, known, rows_of(window)))


def test_new_categories_are_seen_in_an_open_list(folder):
    def towns(first, count):
        return members(count, plans=[f"town {number}" for number in range(first, first + 100)])

    found = judged(folder, towns(0, 1000), rows_of(towns(500, 200)))
    assert (found.unseen, drifted(found)) == ({PLAN: 200}, {(PLAN, "unseen")})


def test_no_row_that_the_model_was_fitted_on_is_held(folder):
    frame = members(8).assign(**{AGE: range(8)})
    sample = sampled(load_model(folder).manifest, frame, trained=[1, 7])
    assert ([row[AGE] for row in sample.held], len(sample.known)) == ([3, 5], 8)


@pytest.mark.parametrize(
    ("name", "column", "moved"),
    [("clusters", "x", {"x", "distance"}), ("outliers", "x", {"x", "score"}), ("alarms", LOAD, {LOAD})],
)
def test_kinds_without_a_target_are_watched_too(name, column, moved):
    folder = model_of(name)
    frame = read_table(folder.parent / "rows.csv").frame.sample(frac=1, random_state=0)
    known, window = frame[:200], frame[200:300]
    assert judged(folder, known, rows_of(window)).drifted == []
    found = judged(folder, known, rows_of(window.assign(**{column: window[column] + 500})))
    assert moved <= {shift.name for shift in found.drifted}


def test_a_text_without_an_encoder_is_watched_by_its_words(folder, tmp_path):
    def texts(words, seed):
        return [" ".join(some) for some in np.random.default_rng(seed).choice(words.split(), (200, 4))]

    manifest = load_model(folder).manifest
    manifest = manifest.model_copy(update={"inputs": (*manifest.inputs, Column(name="note", type="text"))})
    (write_model(tmp_path) / "manifest.json").write_text(manifest.model_dump_json(), encoding="utf-8")
    known = members(200).assign(note=texts("card lost bank loan cash", 0))
    for words, expected in (
        ("card lost bank loan cash", set()),
        ("card lost bank rain snow", {("note", "words")}),
    ):
        assert (
            drifted(judged(tmp_path, known, rows_of(members(200, 1).assign(note=texts(words, 1)))))
            == expected
        )


@pytest.mark.parametrize(
    ("name", "make", "aspect"),
    [
        ("pitches", lambda moved, seed: beep("high" if moved else "low", seed), "embedding"),
        ("objects", lambda moved, seed: picture((200 * moved + seed % 40, 0, 0)), "pixels"),
        ("lines", lambda moved, seed: picture((200 * moved + seed % 40, 0, 0)), "pixels"),
    ],
)
def test_files_are_compared_by_their_vectors_which_are_computed_once(tmp_path, name, make, aspect):
    model, held = (
        load_model(write_file_model(tmp_path, name)),
        [{"file": make(0, seed)} for seed in range(40)],
    )
    saved = Detector(tmp_path, Sample(known=[], held=held, levels={})).saved()
    detector = Detector(tmp_path, Sample(known=[], held=[], levels={}), saved)
    same, moved = ([{"file": make(by, seed)} for seed in range(40, 80)] for by in (0, 1))
    assert detector.judge(same, model.predict(same)).drifted == []
    assert ("file", aspect) in drifted(detector.judge(moved, model.predict(moved)))
