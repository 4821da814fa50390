import numpy as np
import pandas as pd
import pytest

from noria_components.tables.checking import check_table, require_trainable
from noria_components.tables.schema import Goal
from noria_core.errors import Refusal

RANDOM = np.random.default_rng(0)
SIZE = RANDOM.normal(size=200).round(4)
SOUND = pd.DataFrame(
    {
        "size": SIZE,
        "colour": RANDOM.choice(["red", "blue"], 200),
        "y": np.where(SIZE + RANDOM.normal(scale=0.5, size=200) > 0, "yes", "no"),
    }
)
AMOUNT = (100 + 10 * SIZE + RANDOM.normal(size=200)).round(2)


@pytest.fixture
def check(read):
    def check(frame, **goal):
        return check_table(read(frame.to_csv(index=False), target="y", **goal), Goal(target="y", **goal))

    return check


def about(result, column):
    return " ".join(problem.message for problem in result.problems if problem.column == column)


def test_a_sound_table_has_no_problems(check):
    result = check(SOUND)
    assert (result.rows, result.kind, result.problems) == (200, "table-classification", ())
    assert result.inputs == ("size", "colour")
    assert result.classes == SOUND["y"].value_counts().to_dict()


def test_a_strong_honest_predictor_of_a_number_is_no_leak(check):
    result = check(SOUND.assign(y=AMOUNT))
    assert (result.kind, result.classes, result.problems) == ("table-regression", {}, ())


@pytest.mark.parametrize(
    ("frame", "goal", "message"),
    [
        (SOUND.head(0), {}, "has no rows"),
        (SOUND.assign(y="yes"), {}, 'only one class, "yes"'),
        (SOUND.assign(y=2.5), {"kind": "table-regression"}, "only one value, 2.5"),
        (SOUND.assign(y=None), {}, "empty in every row"),
        (SOUND.assign(y=["a", "b"] * 3 + [None] * 194), {}, "only 6 rows"),
        (SOUND.assign(y=AMOUNT), {"kind": "table-classification"}, "too many to learn"),
        (SOUND.assign(colour="red"), {"drop": ("size",)}, "no usable input columns"),
    ],
)
def test_a_table_that_cannot_be_trained_on_is_refused_with_the_reason(check, frame, goal, message):
    result = check(frame, **goal)
    with pytest.raises(Refusal, match=message):
        require_trainable(result)


def test_rare_classes_and_unlabelled_rows_only_warn(check):
    result = check(SOUND.assign(y=["once", "twice", "twice", None, *SOUND["y"][4:]]))
    require_trainable(result)
    assert (result.classes["once"], result.classes["twice"], result.unlabelled) == (1, 2, 1)
    assert '"once", "twice"' in about(result, "y")
    assert "empty in 1 row," in about(result, "y")


def test_ids_constants_and_empty_columns_are_left_out(check):
    result = check(SOUND.sort_values("y").assign(ref=range(1000, 1200), same=1, blank=None), drop=("colour",))
    assert result.inputs == ("size",)
    assert "is an id" in about(result, "ref")
    assert "same value" in about(result, "same")
    assert "is empty" in about(result, "blank")
    assert len(result.problems) == 3


@pytest.mark.parametrize(
    ("target", "leak"),
    [
        (SOUND["y"], SOUND["y"].map({"yes": "left", "no": "stayed"})),
        (SOUND["y"], (SOUND["y"] == "yes").astype(int)),
        (SOUND["y"], (SOUND["y"] == "yes") * 1000 + AMOUNT),
        (SOUND["y"], pd.Series(AMOUNT).where(SOUND["y"] == "yes")),
        (AMOUNT, np.log(AMOUNT)),
    ],
)
def test_a_column_that_restates_the_target_is_named_and_kept(check, target, leak):
    result = check(SOUND.assign(y=target, after=leak))
    assert [problem.column for problem in result.problems] == ["after"]
    assert "leak" in about(result, "after")
    assert "--drop after" in about(result, "after")
    assert "after" in result.inputs
    assert check(SOUND.assign(y=target, after=leak), drop=("after",)).problems == ()


def test_columns_that_add_up_to_the_target_are_named(check):
    parts = np.random.default_rng(1).integers(0, 500, (2, 200))
    result = check(SOUND.assign(web=parts[0], shop=parts[1], y=parts.sum(axis=0)))
    assert "--drop web --drop shop" in about(result, "web")


def test_duplicates_are_counted(check):
    assert "3 duplicate rows" in about(check(pd.concat([SOUND, SOUND.head(3)])), None)


def test_without_a_target_the_table_is_only_described(read):
    result = check_table(read(SOUND.to_csv(index=False)), Goal())
    assert (result.kind, result.classes, result.problems) == (None, {}, ())
