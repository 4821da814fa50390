import pytest

from noria.calls.truths import send_truths
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, ReadOptions
from noria_core.errors import Refusal
from noria_core.gateway.log.records import Truth
from noria_pipelines.local.truths import read_truths


def sent(tmp_path, text, kind, **options):
    def post(batch):
        taken.extend(Truth(**one) for one in batch)
        return {"stored": len(batch), "unknown": [], "overruled": []}

    taken, file = [], tmp_path / "truths.csv"
    file.write_text(text, encoding="utf-8")
    send_truths(read_truths(file, ReadOptions(**options), kind), post, 2)
    return [(one.request_id, one.row, one.truth) for one in taken]


def test_classes_stay_as_typed_under_any_spelling_of_the_header(tmp_path):
    text = "Request ID,Row,TRUTH\n0012,0.0,007\n0012,1.0,\n0012,2.0,NA\nb,,1.50\n"
    assert sent(tmp_path, text, CLASSIFICATION) == [
        ("0012", 0, "007"),
        ("0012", 2, "NA"),
        ("b", None, "1.50"),
    ]


def test_values_are_read_as_in_any_table(tmp_path):
    text = "request_id;truth\na;1.234\nb;2,5\nc;n/a\nd;0\n"
    assert sent(tmp_path, text, REGRESSION) == [("a", None, 1234), ("b", None, 2.5), ("d", None, 0)]
    assert sent(tmp_path, 'request_id,truth\na,"1,234"\n', REGRESSION, decimal=".") == [("a", None, 1234)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('a,"1,234"', "--decimal"),
        ("a,1\nb,about 2", 'line 3: "about 2" in column "truth" is not a number'),
        ("a,1\n,2", "line 3 has a truth but no request_id"),
    ],
)
def test_a_file_that_is_unclear_is_refused_with_the_cause(tmp_path, lines, message):
    with pytest.raises(Refusal, match=message):
        sent(tmp_path, f"request_id,truth\n{lines}\n", REGRESSION)
