import contextlib
import struct

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from noria_components.runtime import InputError
from noria_serving.dialects import mlflow, oip
from noria_serving.problems import HttpError
from tests.serving.dialect_models import MAX_ROWS, ROWS, call, classifier, refusal, regressor
from tests.serving.models import AGE, JOINED, PLAN

OTHERS = [
    {"name": name, "datatype": "BYTES", "shape": [3], "data": [row[name] for row in ROWS]}
    for name in (PLAN, JOINED)
]
AGES = {"name": AGE, "datatype": "FP64", "shape": [3], "data": [row[AGE] for row in ROWS]}


def request(ages=None, **more):
    return {"inputs": [AGES | (ages or {}), *OTHERS]} | more


def binary(content, size=None, **ages):
    parameters = {"binary_data_size": len(content) if size is None else size}
    head = orjson.dumps(request(ages | {"parameters": parameters}))
    return head + content, {oip.JSON_LENGTH: str(len(head))}


def test_data_may_be_nested_and_null():
    answer = call(oip, regressor(), request({"shape": [3, 1], "data": [[70], [None], [12.5]]}, id="a"))
    values = [one["value"] for one in regressor().predict(ROWS)]
    output = {"name": "value", "datatype": "FP64", "shape": [3], "data": values}
    assert answer == {"model_name": "m", "model_version": "3", "id": "a", "outputs": [output]}


@pytest.mark.parametrize(
    ("body", "headers", "expected"),
    [
        ({}, {}, '422 The body has no list named "inputs"'),
        ({"inputs": OTHERS}, {}, f'422 The request has no input "{AGE}"'),
        ({"inputs": [AGES, AGES]}, {}, f"422 \"inputs\" has '{AGE}' twice"),
        ({"inputs": [3]}, {}, 'must be an object with a "name"'),
        (request({"datatype": "FP8"}), {}, "has the datatype 'FP8'"),
        (request({"shape": [1, 3]}), {}, "with the shape [rows] or [rows, 1]"),
        (request({"shape": [-1]}), {}, "with the shape [rows] or [rows, 1]"),
        (request({"shape": [2]}), {}, f'has 3 rows and "{AGE}" has 2'),
        (request({"data": [1]}), {}, "has 1 values, and its shape says 3"),
        (request({"data": None}), {}, 'has neither a list named "data"'),
        (request({"parameters": {"shared_memory_region": "r"}}), {}, "422 Shared memory is not offered"),
        (request(id=1), {}, '422 "id" must be a string'),
        (request(outputs=[{"name": "value"}]), {}, "The outputs are label, probabilities, baseline"),
        (
            request(outputs=[{"name": "label", "parameters": {"classification": 2}}]),
            {},
            "422 The classification",
        ),
        (
            {"inputs": [one | {"shape": [10**15]} for one in (AGES, *OTHERS)]},
            {},
            f"over the limit of {MAX_ROWS}",
        ),
        (request(), {oip.JSON_LENGTH: "9999"}, "400 Inference-Header-Content-Length must be"),
        (request(), {oip.JSON_LENGTH: "-1"}, "400 Inference-Header-Content-Length must be"),
        (*binary(bytes(24), size=25), "binary_data_size of 25, and 24 bytes are left"),
        (*binary(bytes(25), size=24), "400 1 bytes after the JSON belong to no input"),
        (*binary(bytes(12)), "has 12 bytes, which is not 3 FP64"),
        (*binary(bytes(8) + struct.pack("<I", 2**32 - 1), datatype="BYTES"), "does not hold 3 strings"),
        (*binary(bytes(8) + b"\1\0\0\0\xff", datatype="BYTES"), "is not text in UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_with_its_cause(body, headers, expected):
    assert expected in refusal(oip, classifier(), body, headers)


KEYS = st.sampled_from(
    ["name", "shape", "datatype", "data", "parameters", "binary_data_size", "explain", "columns", AGE]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 4) | st.sampled_from(["", "label", "BYTES", AGE]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(KEYS, st.sampled_from(["id", "parameters", "outputs", "inputs"]), st.sampled_from(mlflow.FORMS), JSON)
def test_any_json_is_answered_or_refused(key, part, form, value):
    for dialect, body in [
        (oip, request({key: value})),
        (oip, request(**{part: value})),
        (mlflow, {form: value}),
    ]:
        with contextlib.suppress(HttpError, InputError):
            assert call(dialect, classifier(), body).keys() & {"outputs", "predictions"}
