import wave

import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image, ImageColor

from noria_components.training.differences import differing_lines, error_rate
from noria_components.training.lettering import Lettering
from noria_components.training.media_records import ClassScore, Shown, ShownBox
from noria_components.training.mistake_plots import draw_mistakes
from noria_components.training.plots import draw_plots
from noria_components.training.records import Confusion, Diagnostics, TrialSummary
from tests.embedded import tone, wav

LATIN = [font_manager.findfont("DejaVu Sans")]
CONFUSION = Confusion(classes=("a", "b"), counts=[[1, 1], [0, 1]])


def spelt(pieces):
    return "".join(f"[{text}]" if differs else text for text, differs in pieces)


def places_of(colour, image):
    return np.argwhere((np.asarray(image) == ImageColor.getrgb(colour)).all(axis=2))


def sheet_of(folder, size, *mistakes, confusion=None):
    Image.new("RGB", size, "red").save(folder / "file", "PNG")
    found = Diagnostics(importance={}, mistakes=mistakes, confusion=confusion)
    draw_mistakes(folder, found, {"1": folder / "file"}, LATIN)
    return Image.open(folder / "mistakes.png")


@pytest.mark.parametrize(
    ("truth", "answer", "lines"),
    [
        ("合计 12.50", "合汁 1250元", [("合[计] 12[.]50", "合[汁] 1250[元]")]),
        ("😀a", "😀b", [("😀[a]", "😀[b]")]),
        ("same\nwrong\nsame", "same\nwring\nsame", [("wr[o]ng", "wr[i]ng")]),
        ("one\ntwo", "one two", [("one[↵]two", "one[ ]two")]),
        ("missed", "", [("[missed]", "")]),
        ("same", "same", []),
    ],
)
def test_only_what_differs_is_marked(truth, answer, lines):
    assert [(spelt(line.truth), spelt(line.answer)) for line in differing_lines(truth, answer)] == lines


def test_a_blank_truth_has_an_error_rate():
    assert (error_rate("", "ab"), error_rate("abcd", "abc")) == (2, 0.25)


def test_characters_that_no_font_has_still_look_different():
    one, other = (Lettering(LATIN).written([(text, False)], 100).tobytes() for text in "计汁")
    assert one != other


def test_true_boxes_are_on_the_left_and_the_models_on_the_right(tmp_path):
    def box_in(**side):
        sheet = sheet_of(tmp_path, (200, 100), Shown(item="1", file="a.png", **side))
        red, box = places_of("red", sheet), places_of("#0d9488", sheet)
        box = box[box[:, 0] <= red[:, 0].max()]
        return ((box.min(axis=0) - red.min(axis=0)) / np.ptp(red, axis=0)).tolist()

    boxes = [ShownBox(label="$猫$", corners=(0.5, 0.25, 0.75, 0.5))]
    assert box_in(true_boxes=boxes) == pytest.approx([0.25, 0.25], abs=0.02)
    assert box_in(boxes=boxes) == pytest.approx([0.25, 0.75], abs=0.02)


def test_a_reading_marks_what_was_missed_or_added_even_for_a_thin_strip(tmp_path):
    for truth, answer, marked in (("abc", "ab", (True, False)), ("ab", "ab" + "c" * 500, (False, True))):
        sheet = sheet_of(tmp_path, (5000, 2), Shown(item="1", file="a.png", truth=truth, answer=answer))
        assert tuple(len(places_of(colour, sheet)) > 0 for colour in ("#9be0b3", "#f9b4b8")) == marked


def test_a_training_gets_its_plots_and_the_start_of_each_sound(tmp_path):
    (tmp_path / "sound").write_bytes(wav(tone(440, 12)))
    found = Diagnostics(
        importance={},
        confusion=CONFUSION,
        class_scores=[ClassScore(label="猫", boxes=3, ap50=0.5, ap=0.25)],
        mistakes=[Shown(item="1", file="a/b.WAV", truth="a", answer="b", confidence=0.9)],
    )
    trial = TrialSummary(number=0, algorithm="linear", params={}, score=0.1, state="complete", seconds=1)
    draw_plots(tmp_path, [trial], "log_loss", found, {"1": tmp_path / "sound"})
    assert (tmp_path / "average_precision.png").exists()
    assert len(places_of("#0d9488", Image.open(tmp_path / "mistakes.png"))) > 10_000
    with wave.open(str(tmp_path / "mistake_01.wav")) as copy:
        assert copy.getnframes() / copy.getframerate() == 10
