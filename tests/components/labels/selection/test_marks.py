"""Picking for boxes and text. Where a detector is needed, one written by hand stands for the trained one."""

from dataclasses import replace

import pandas as pd
import pytest
from PIL import Image

from noria_components.kinds.objects import DETECTION
from noria_components.labels.answers import dump_answer
from noria_components.labels.exchange import Media
from noria_components.labels.media_table import md5_of
from noria_components.labels.selection import marks
from noria_components.labels.selection.records import SelectionSpec
from noria_components.labels.selection.selecting import select
from noria_components.tables.table import Table
from noria_core.errors import Refusal
from tests.components.labels.formats.samples import mark
from tests.file_models import RED, write_file_model
from tests.writing import drawn, transcript

BOXES = {"kind": "object-detection", "shape": "box"}


@pytest.fixture
def run(tmp_path):
    def run(images, answers=(), origin="votes", **asked):
        """Items are numbered, and every fifth is a test item."""
        rows = []
        for number, image in enumerate(images):
            image.save(file := tmp_path / f"{number}.png")
            md5 = file.rename(tmp_path / md5_of(Media(file.name, file, "image"))).name
            rows.append((file.name, md5, "image", *image.size, None))
        frame = pd.DataFrame(rows, columns=["file", "md5", "type", "width", "height", "label"])
        ids, answer = frame.index.astype("str"), pd.Series(map(dump_answer, answers), dtype="str")
        split = ["train" if number % 5 else "test" for number in frame.index]
        items = pd.DataFrame({"item": ids, "group": ids, "split": split}).assign(answer=answer)
        items = items.assign(origin=origin, candidate=True)
        spec = SelectionSpec(target="label", inputs=("file",), **asked)
        return select(Table(frame, ()), items, spec, tmp_path)

    return run


def reds(count):
    """The redder, the surer the detector."""
    return [Image.new("RGB", (200, 100), (255 - number, 0, 0)) for number in range(count)]


@pytest.fixture
def detector(monkeypatch):
    kind = replace(DETECTION, starter=lambda folder, _: write_file_model(folder, "objects"))
    monkeypatch.setattr(marks, "media_kind", lambda _: kind)


def test_without_enough_boxes_the_picks_are_unlabelled_images_and_nothing_is_guessed(run):
    found = run(reds(20), [(mark("box", "a", 0, 0, 1, 1),), ()], pick=50, **BOXES)
    assert sorted(map(int, found.picks)) == list(range(2, 20))
    assert (found.guesses, found.accuracy, found.test_items, found.trained_on) == ({}, None, 1, 0)


def test_the_least_sure_come_first_with_their_sure_boxes_and_test_items_with_none(run, detector):
    found = run(reds(25), pick=5, **BOXES)
    *doubtful, drawn_at_random = found.picks
    assert doubtful == ["24", "23", "22", "21"]
    assert int(drawn_at_random) % 5 == 0
    assert all(int(item) % 5 for item in found.guesses)
    assert {guess.answer for guess in found.guesses.values()} == {(mark("box", RED, 0.25, 0.5, 0.5, 1),)}


def test_when_time_is_up_every_pick_still_gets_its_pre_label(run, detector):
    found = run(reds(25), pick=5, budget_s=1e-9, **BOXES)
    assert set(found.guesses) == set(found.picks[:4])


def test_a_machines_test_labels_are_not_scored_on(run):
    assert run(reds(5), [()] * 3, origin="model", **BOXES).test_items == 0


def test_with_enough_lines_a_reader_is_trained_and_scored_by_the_characters_that_it_gets_right(run):
    texts = [f"Order {number}" for number in range(1000, 1014)]
    typed = [(transcript(text),) for text in ("Order 9999", *texts[1:12])]
    found = run(map(drawn, texts), typed, kind="ocr", shape="text", pick=2, budget_s=1)
    assert (found.trained_on, found.test_items, found.accuracy) == (9, 3, pytest.approx(1 - 4 / 30))
    assert {item: guess.answer for item, guess in found.guesses.items()} == {
        "12": (transcript("Order 1012"),),
        "13": (transcript("Order 1013"),),
    }


def test_a_model_that_is_mostly_wrong_picks_and_pre_labels_nothing(run):
    texts = [f"Order {number}" for number in range(1000, 1014)]
    typed = [(transcript(text if number % 5 else "xyz"),) for number, text in enumerate(texts[:12])]
    found = run(map(drawn, texts), typed, kind="ocr", shape="text", pick=2, budget_s=1)
    assert (found.accuracy, sorted(found.picks), found.guesses) == (0, ["12", "13"], {})


def test_without_the_encoder_images_are_picked_at_random_and_not_audited(run, monkeypatch, tmp_path):
    monkeypatch.setenv("NORIA_ENCODERS", str(tmp_path))
    found = run(reds(9), kind="image-classification", pick=4)
    assert (len(set(found.picks)), found.guesses, found.accuracy) == (4, {}, None)
    with pytest.raises(Refusal, match="NORIA_ENCODERS"):
        run(reds(9), kind="image-classification", audit=True)
