import time

import orjson
import pytest

from noria_core.errors import Refusal
from noria_core.gateway.log.reading import Reader, Wanted
from noria_core.gateway.log.records import Form, Truth
from noria_core.gateway.log.store import opened
from noria_core.gateway.log.truths import add_truths
from noria_core.home import Home

ID, CLASSES = "a" * 32, ("NA", "007", "1.0", "Yes", "yes", "true", "3")
BOX = {"label": "Yes", "xyxy": [0.0, 1.0, 5.0, 6.0]}


@pytest.fixture
def log(tmp_path):
    with opened(Home(tmp_path), 1) as log:
        yield log


def called(log, field="label", rows=1):
    form = Form(version=1, columns=("x",), field=field, classes=CLASSES).model_dump_json()
    log.append([(ID.encode(), time.time(), 7, rows, form, orjson.dumps([[[1]] * rows, [{}] * rows]), b"")])


def send(log, truth, sender=7, row=None, **options):
    return add_truths(log, [Truth(request_id=ID, row=row, truth=truth)], sender, **options)


def held(log):
    return list(Reader(log).rows(Wanted(truth_since=0)))


@pytest.mark.parametrize(
    ("field", "pairs"),
    [
        ("label", [("NA", "NA"), ("007", "007"), (1, "1.0"), (3.0, "3"), (True, "true"), (" na ", "NA")]),
        ("label", [("yes", "yes"), (" yes", "yes"), ("Yes", "Yes")]),
        ("label", [("3.0", "3"), ("1", "1.0"), ("ＮＡ\xa0", "NA")]),
        ("value", [(3, 3.0), ("-2.5e3", -2500.0), (0, 0.0)]),
        ("text", [("发票 7", "发票 7"), ("", "")]),
        ("boxes", [([BOX | {"score": 0.5}], [BOX]), (orjson.dumps([BOX]).decode(), [BOX]), ([], [])]),
    ],
)
def test_a_truth_is_stored_as_the_model_would_answer(log, field, pairs):
    called(log, field)
    for sent, stored in pairs:
        assert send(log, sent).stored == 1
        assert [row.truth for row in held(log)] == [stored]


@pytest.mark.parametrize(
    ("field", "wrong", "reason"),
    [
        ("label", ["maybe", 7, None, "", ["Yes"]], "none of the model's classes: NA, 007"),
        ("value", ["3,5", "nan", "inf", True, None, 10**400, 1e30, [1]], "not a number"),
        ("text", [5, None, "x" * 10_001], "not a text"),
        ("boxes", ["Yes", BOX, [BOX | {"xyxy": [5, 5, 1, 1]}], [{"label": "Yes"}], [BOX] * 1001], "boxes"),
        ("boxes", [[BOX | {"label": "cat"}]], "classes"),
        (None, ["1"], "no true answer"),
    ],
)
def test_a_truth_that_does_not_fit_the_model_is_refused(log, field, wrong, reason):
    called(log, field)
    for truth in wrong:
        with pytest.raises(Refusal, match=reason):
            send(log, truth)
    assert held(log) == []


def test_a_call_of_several_rows_needs_the_row_and_one_fault_stores_nothing(log):
    called(log, rows=3)
    right = Truth(request_id=ID, row=2, truth="NA")
    for row in (None, 3):
        with pytest.raises(Refusal, match='"row" from 0 to 2'):
            add_truths(log, [right, Truth(request_id=ID, row=row, truth="NA")], 7)
    assert held(log) == []
    add_truths(log, [right], 7)
    assert [(row.row, row.cursor) for row in held(log)] == [(2, 3)]


def test_a_repeat_changes_nothing_a_correction_replaces_and_the_owner_has_the_last_word(log):
    called(log)
    assert send(log, "NA", sender=8).unknown == [ID]
    send(log, "NA")
    first = held(log)
    assert (send(log, "NA").stored, held(log)) == (1, first)
    send(log, "007")
    assert [(row.truth, row.truth_at > first[0].truth_at) for row in held(log)] == [("007", True)]
    send(log, "fraud", sender="ada", new_classes=True)
    assert send(log, "NA").model_dump() == {"stored": 0, "unknown": [], "overruled": [ID]}
    assert [(row.truth, row.truth_by) for row in held(log)] == [("fraud", "ada")]
