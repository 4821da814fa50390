import base64
import json

import pandas as pd
import pytest
from mlflow.pyfunc import load_model as load_pyfunc
from mlflow.pyfunc.scoring_server import invocations

from noria_components.runtime import InputError
from noria_pipelines.packaging.pyfunc import save_pyfunc
from noria_serving.dialects import mlflow
from tests.serving.dialect_models import MAX_ROWS, ROWS, call, classifier, colours, png, refusal, regressor
from tests.serving.models import AGE, JOINED, PLAN, ROW, write_model

CSV = {"content-type": "text/csv; charset=utf-8"}
LINES = [list(row.values()) for row in ROWS]
COLUMNS = {name: [row[name] for row in ROWS] for name in ROW}
TABLE = pd.DataFrame(ROWS).to_csv(index=False).encode()


def test_each_body_is_answered_as_mlflow_answers_it(tmp_path):
    save_pyfunc(write_model(tmp_path / "model"), tmp_path / "pyfunc")
    theirs = load_pyfunc(str(tmp_path / "pyfunc"))
    bodies = [
        {"dataframe_split": {"columns": list(ROW), "data": LINES, "index": [7, 8, 9]}},
        {"dataframe_records": ROWS},
        {"dataframe_records": [ROW, {PLAN: "1", "extra": 1}]},
        {"instances": ROWS},
        {"inputs": ROWS},
        {"inputs": COLUMNS},
        {"inputs": ROW},
    ]
    for body in bodies:
        answer = invocations(json.dumps(body), "application/json", theirs, theirs.metadata.get_input_schema())
        assert call(mlflow, classifier(), body) == json.loads(answer.response), body


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ({"dataframe_split": {"data": LINES}}, {}),
        ({"instances": LINES}, {}),
        ({"inputs": COLUMNS | {"extra": [1]}}, {}),
        (b"\xef\xbb\xbf" + TABLE.replace(b"\n", b"\r\n\r\n"), CSV),
    ],
)
def test_a_value_is_the_prediction(body, headers):
    expected = [{"prediction": answer["value"]} for answer in regressor().predict(ROWS)]
    assert call(mlflow, regressor(), body, headers) == {"predictions": expected}


def test_an_explanation_comes_as_more_columns():
    [record] = call(mlflow, regressor(), {"inputs": ROW, "params": {"explain": True}})["predictions"]
    assert list(record) == ["prediction", "baseline", *(f"contribution:{name}" for name in ROW)]
    assert record.pop("prediction") == pytest.approx(sum(record.values()))


def test_images_come_in_base64_however_long():
    cell = base64.b64encode(png("green") + bytes(200_000)).decode()
    for request in (({"inputs": [cell]},), (f"file\n{cell}".encode(), CSV)):
        assert call(mlflow, colours(), *request)["predictions"][0]["prediction"] == "green"


def test_a_column_that_no_row_has_is_named():
    with pytest.raises(InputError, match=f'no column "{JOINED}"'):
        call(mlflow, classifier(), {"dataframe_records": [{AGE: 1}, {PLAN: "1"}]})


@pytest.mark.parametrize(
    ("body", "headers", "expected"),
    [
        ({"rows": ROWS}, {}, "422 The body must have exactly one of"),
        ({"inputs": ROWS, "instances": ROWS}, {}, "422 The body must have exactly one of"),
        ({"inputs": "rows.json"}, {}, '422 "inputs" must be a list'),
        ({"dataframe_records": ROW}, {}, '422 "dataframe_records" must be a list'),
        ({"dataframe_split": LINES}, {}, '422 "dataframe_split" must be'),
        ({"dataframe_split": {"columns": 3, "data": []}}, {}, '422 "columns" must be'),
        (
            {"dataframe_split": {"columns": [AGE, AGE], "data": []}},
            {},
            f'422 There are two columns named "{AGE}"',
        ),
        ({"inputs": [LINES[0], [1]]}, {}, "422 Row 2 has 1 values for 3 columns"),
        ({"inputs": COLUMNS | {AGE: [1]}}, {}, "422 The columns have from 1 to 3 values"),
        ({"inputs": {AGE: [1] * (MAX_ROWS + 1)}}, {}, "413 201 rows"),
        ({"inputs": [1] * (MAX_ROWS + 1)}, {}, "413 201 rows"),
        ({"instances": [ROW] * (MAX_ROWS + 1)}, {}, "413 201 rows"),
        (b"a\n" * (MAX_ROWS + 2), CSV, "413 The CSV is over the limit of 200 rows"),
        (b"", CSV, "422 The CSV is empty"),
        (b'a\n"open', CSV, "400 The body is not CSV"),
        ("年龄".encode("gb18030"), CSV, "400 The body is not CSV in UTF-8"),
        (b"PAR1", {"content-type": "application/vnd.apache.parquet"}, "415 Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_with_its_cause(body, headers, expected):
    assert refusal(mlflow, classifier(), body, headers).startswith(expected)
