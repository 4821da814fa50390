import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from noria_components.detection.evaluation import Comparison
from noria_components.gating.floors import check_floor
from noria_components.gating.paired import blocks_of, compare, cut
from noria_components.gating.records import SIGNIFICANCE, Floor
from noria_components.labels.answers import Mark, Shape
from noria_components.neural.samples import Sample
from noria_components.ocr.evaluation import Readings
from noria_components.training.evaluation import Answers
from noria_components.training.measure import Measure


def with_errors(errors, metric="mae"):
    return Answers((), np.zeros(len(errors)), np.array(errors, dtype=float)[:, None]).sheet(Measure(metric))


def with_chances(truth, chances, metric):
    answers = Answers(("no", "yes"), np.array(truth), np.c_[1 - np.array(chances), chances])
    return answers.sheet(Measure(metric, "yes"))


def alone(rows):
    return blocks_of(pd.Series(range(rows)))


@pytest.mark.parametrize(("metric", "power"), [("mae", 1), ("rmse", 2)])
def test_for_a_mean_it_is_the_t_test_of_the_blocks(metric, power):
    ours, theirs = np.random.default_rng(0).exponential([[1], [1.2]], (2, 400))
    found = compare(with_errors(ours, metric), with_errors(theirs, metric), alone(400))
    means = (theirs**power - ours**power).reshape(40, 10).mean(axis=1)
    assert found.p_better == pytest.approx(ttest_1samp(means, 0, alternative="greater").pvalue)
    assert (found.p_worse, found.gain) == pytest.approx((1 - found.p_better, found.theirs - found.ours))


@pytest.mark.parametrize("metric", ["roc_auc", "f1", "accuracy", "average_precision", "log_loss"])
def test_the_sharper_classifier_wins_by_any_metric_and_not_against_itself(metric):
    random = np.random.default_rng(0)
    truth = random.integers(2, size=400)
    sharp, blunt = (
        with_chances(truth, 1 / (1 + np.exp(random.normal(size=400) - gap * (truth - 0.5))), metric)
        for gap in (3, 1)
    )
    assert compare(sharp, blunt, alone(400)).p_better < 0.001
    assert compare(blunt, sharp, alone(400)).p_worse < 0.001
    assert compare(sharp, sharp, alone(400)).p_better == 1


def test_copies_add_no_evidence():
    ours, theirs = np.random.default_rng(1).exponential(size=(2, 30))
    theirs += ours.mean() - theirs.mean() + 0.3
    once = compare(with_errors(ours), with_errors(theirs), alone(30))
    copies = [with_errors(np.tile(one, 40)) for one in (ours, theirs)]
    together = compare(*copies, blocks_of(pd.Series(np.tile(range(30), 40))))
    assert together.p_better == pytest.approx(once.p_better)
    assert compare(*copies, np.random.default_rng(0).integers(40, size=1200)).p_better < 0.001 < once.p_better


def test_luck_that_lasts_for_a_while_is_not_taken_for_a_gain():
    random, times, wins = np.random.default_rng(0), pd.Series(range(600)), np.zeros(2)
    for _ in range(60):
        luck = np.convolve(random.normal(size=619), np.ones(20) / 20, "valid")
        sheets, hashes = (
            (with_errors(9 + luck), with_errors(np.full(600, 9))),
            times.sample(frac=1, random_state=0),
        )
        wins += [compare(*sheets, blocks_of(hashes, one)).p_better < SIGNIFICANCE for one in (times, None)]
    assert wins[0] <= 5 < 15 <= wins[1]


@pytest.mark.parametrize(("times", "reach", "blocks"), [(600, 1, 12), (600, 100, 6), (20, 12, 5), (3, 1, 40)])
def test_a_stretch_is_as_long_as_a_mistake_lasts(times, reach, blocks):
    rows = pd.Series(range(600))
    assert len(set(blocks_of(rows, rows % times, reach))) == blocks


def test_a_large_group_is_one_block():
    assert cut(pd.Series([*"abc", *"d" * 10, *"efg"]), 4).tolist() == [0] * 13 + [3] * 3


@pytest.mark.parametrize(("rows", "chance"), [(4, 1), (5, 1 / 32)])
def test_a_few_rows_that_all_agree_are_as_many_coins(rows, chance):
    assert compare(with_errors([0] * rows), with_errors([1] * rows), alone(rows)).p_better == chance


def test_a_ranking_of_one_positive_row_proves_nothing():
    truth, chances = [1] + [0] * 99, np.linspace(0.9, 0.1, 100)
    sheets = [with_chances(truth, one, "roc_auc") for one in (chances, chances[::-1])]
    found = compare(*sheets, alone(100))
    assert (found.gain, found.error, found.p_better) == (1, None, 1)


def sample(*marks):
    return Sample("item", "name", None, (100, 100), marks, "group", True)


def test_detectors_and_readers_are_paired_by_image_and_a_class_of_boxes_has_a_floor():
    labels = ["cat", "dog"] * 5
    photos = [sample(Mark(shape=Shape.BOX, label=label, points=(0, 0, 0.5, 0.5))) for label in labels]
    found = [[{"label": label, "score": 0.9, "xyxy": [0, 0, 50, 50]}] for label in labels]
    whole, no_dogs, one_less = (
        Comparison(photos, [[] if at in missed else one for at, one in enumerate(found)]).sheet("map50")
        for missed in ((), (1, 3, 5, 7, 9), (0,))
    )
    assert (
        compare(whole, no_dogs, alone(10)).p_better
        < SIGNIFICANCE
        < compare(whole, one_less, alone(10)).p_better
    )
    (check,) = check_floor(Floor.model_validate("label=dog:0.5"), no_dogs, pd.DataFrame(), "label")
    assert (check.metric, check.rows, check.found, check.holds) == ("map50", 5, 0, False)

    lines = [sample(Mark(shape=Shape.TEXT, text="sugar"))] * 10
    right, slip, wrong = (
        Readings(lines, [{"text": text} for text in texts]).sheet()
        for texts in (["sugar"] * 10, ["sugar"] * 9 + [""], ["cigar", "sugor"] * 5)
    )
    assert compare(right, wrong, alone(10)).p_better < SIGNIFICANCE < compare(right, slip, alone(10)).p_better


@pytest.mark.parametrize(
    ("floor", "checks"),
    [
        ("y:0.9", [("no", 30, 1, True), ("yes", 20, 0.5, False)]),
        ("y=yes:0.5", [("yes", 20, 0.5, True)]),
        ("zone:0.7", [("7", 45, 7 / 9, True)]),
        ("zone=8:0.7", [("8", 4, 1, True)]),
        ("zone=9:0.1", [("9", 0, None, False)]),
        ("gone:0.1", [(None, 0, None, False)]),
    ],
)
def test_a_floor_is_the_accuracy_within_a_class_or_segment(floor, checks):
    frame = pd.DataFrame({"y": ["yes"] * 20 + ["no"] * 30, "zone": [7.0] * 45 + [8.0] * 4 + [None]})
    sheet = with_chances([1] * 20 + [0] * 30, [0.9, 0.1] * 10 + [0.1] * 30, "log_loss")
    found = check_floor(Floor.model_validate(floor), sheet, frame, "y")
    assert [(one.value, one.rows, one.found, one.holds) for one in found] == checks


def test_a_floor_on_an_error_is_the_most_that_it_may_be():
    frame = pd.DataFrame({"zone": ["a"] * 20 + ["b"] * 20})
    found = check_floor(Floor(column="zone", limit=2), with_errors([1] * 20 + [3] * 20), frame, "y")
    assert {one.value: one.holds for one in found} == {"a": True, "b": False}
