from dataclasses import replace

import numpy as np
import pytest

from noria_components.optimising.method import Part
from noria_components.optimising.tables import distilling, student
from noria_components.optimising.tables.methods import Distil
from noria_components.optimising.tables.variations import Variations
from noria_components.runtime import load_model


@pytest.fixture(autouse=True)
def sized(monkeypatch):
    """Time is counted in trees, so that no load on the machine changes a student."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(distilling, "_MOST_LESSONS", 2000)
    monkeypatch.setattr(distilling, "_LEAVES", (12, 2))
    monkeypatch.setattr(distilling, "row_seconds", lambda *_: 200 * 6e-8)
    grown = student.School._grown
    monkeypatch.setattr(
        student.School,
        "_grown",
        lambda *given: replace(one := grown(*given), row_s=one.text.count(b"Tree=") * 6e-8),
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_a_student_keeps_the_calibration_the_decision_and_the_explanations(ensemble, classes):
    calibration = {"scale": 1.6, "offset": (0.8, 0.0, -0.5)[: 3 if classes == 3 else 1]}
    task = ensemble(classes, ("lightgbm", "linear"), calibration=calibration, decision={"weights": {"a": 9}})
    model, rows = load_model(next(Distil().variants(task)).folder), task.validation.rows()
    ours, theirs = (
        np.array([[*one["probabilities"].values()] for one in m.predict(rows)]) for m in (model, task.model)
    )
    assert abs(ours - theirs).mean() < 0.04
    weighed = ours * [9, 1, 1][:classes]
    assert [one["label"] for one in model.predict(rows)] == ["abc"[at] for at in weighed.argmax(axis=1)]
    [answer] = model.explain(rows[:1])
    parts = answer["explanation"]["baseline"] + sum(answer["explanation"]["contributions"].values())
    assert parts == pytest.approx(answer["probabilities"][answer["label"]])


@pytest.mark.parametrize("algorithms", [("lightgbm",), ("linear", "extra-trees")])
def test_a_larger_student_is_nearer_and_intervals_widen_by_what_is_left(ensemble, algorithms):
    interval = {"coverage": 0.9, "edges": (250,), "below": (1, 2), "above": (1, 2)}
    task = ensemble(0, algorithms, interval=interval, regional=len(algorithms) > 1)
    rows, errors = task.validation.rows(), []
    expected = np.array([one["value"] for one in task.model.predict(rows)])
    for variant, most in zip(Distil().variants(task), (20, 66), strict=True):
        model = load_model(variant.folder)
        value, lower, upper = np.array([[*one.values()] for one in model.predict(rows)]).T
        errors.append(np.abs(value - expected).mean())
        assert ((lower <= expected) & (expected <= upper)).mean() > 0.8
        assert (variant.folder / "distilled.txt").read_text().count("Tree=") <= most
        assert (model.manifest.routing, [*model.manifest.files]) == (None, ["distilled.txt"])
        assert model.manifest.members[0].output.link == task.model.manifest.members[0].output.link
    assert errors[1] < errors[0] < 0.15 * expected.std()


def test_with_no_time_left_there_is_still_one_student(ensemble):
    task = replace(ensemble(2, ("lightgbm",)), deadline=0)
    [variant] = Distil().variants(task)
    assert (variant.folder / "distilled.txt").read_text().count("Tree=") == 1
    assert "20 training rows" in Distil().obstacle(replace(task, train=Part(task.train.frame[:19])))


def test_variations_are_new_rows_that_keep_a_column_whole():
    own = np.arange(50.0)
    drawn = Variations(np.column_stack((own, own, -own, own % 5)), [1, 2, 1], [3], seed=0).draw(500)
    assert (drawn[:, 1] == -drawn[:, 2]).all()
    assert 0.2 < (drawn[:, 0] != drawn[:, 1]).mean() < 0.6
