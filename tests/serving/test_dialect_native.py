import base64
import gzip
import struct
import zlib

import httpx
import jsonschema
import orjson
import pytest
import schemathesis

from noria_components.runtime import InputError, TooManyPixels
from noria_serving.dialects import native, openapi
from tests.serving.dialect_models import (
    MAX_BYTES,
    MAX_ROWS,
    ROWS,
    call,
    classifier,
    colours,
    png,
    refusal,
    regressor,
)

BODY = orjson.dumps({"rows": ROWS})
GZIP = {"content-encoding": "gzip"}


def form(*files):
    request = httpx.Request("POST", "http://127.0.0.1", files=[("file", content) for content in files])
    return request.read(), {"content-type": request.headers["content-type"]}


def header_of_a_bitmap(side):
    return b"BM" + struct.pack("<IIIIiiHH24x", 54, 0, 54, 40, side, side, 1, 24)


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("identity", b"\xef\xbb\xbf" + BODY),
        ("GZip", gzip.compress(BODY)),
        ("gzip", gzip.compress(BODY[:9]) + gzip.compress(BODY[9:])),
        ("deflate", zlib.compress(BODY)),
        ("deflate", zlib.compress(BODY, wbits=-15)),
    ],
    ids=["bom", "gzip", "members", "zlib", "raw"],
)
def test_a_compressed_body_gets_the_same_answers(coding, body):
    answer = call(native, classifier(), body, {"content-encoding": coding})
    assert answer == {
        "model": "m",
        "version": 3,
        "request_id": answer["request_id"],
        "predictions": classifier().predict(ROWS),
    }


@pytest.mark.parametrize(
    ("body", "headers", "expected"),
    [
        (
            gzip.compress(b" " * MAX_BYTES + BODY),
            GZIP,
            "413 Inflated, the body is over the limit of 4,000,000",
        ),
        (gzip.compress(b" " * (MAX_BYTES // 2)) * 3, GZIP, "413 Inflated"),
        (gzip.compress(BODY)[:-4], GZIP, "400 The body is not whole gzip"),
        (gzip.compress(BODY) + b"more", GZIP, "400 The body is not whole gzip"),
        (b"", {"content-encoding": "deflate"}, "400 The body is not whole deflate"),
        (BODY, {"content-encoding": "br"}, "415 The body is compressed with br"),
        (b'{"rows": [NaN]}', {}, "400 The body is not JSON"),
        (ROWS, {}, '422 The body has no list named "rows"'),
        ({"rows": [{}] * (MAX_ROWS + 1)}, {}, "413 201 rows are over the limit of 200"),
        ({"rows": [], "more": [[]] * 1_000_000}, {}, "413 The body opens more than 1,000,000"),
        ({"rows": ROWS, "explain": "yes"}, {}, '422 "explain" must be true or false'),
        ({"rows": ROWS * 34, "explain": True}, {}, "413 m explains up to 100 rows"),
        (*form(png("red")), "400 m takes no files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_with_its_cause(body, headers, expected):
    assert refusal(native, classifier(), body, headers).startswith(expected)


def test_tables_are_explained_on_request_and_images_are_not():
    assert call(native, regressor(), {"rows": ROWS, "explain": True})["predictions"] == regressor().explain(
        ROWS
    )
    assert call(native, regressor(), {"rows": ROWS, "explain": False})["predictions"] == regressor().predict(
        ROWS
    )
    assert refusal(native, colours(), {"rows": [], "explain": True}).startswith("422 Only table-")


def test_images_come_as_a_form_within_the_row_limit():
    answers = call(native, colours(), *form(png("blue"), png("red")))["predictions"]
    assert [answer["label"] for answer in answers] == ["blue", "red"]
    assert refusal(native, colours(), *form(*[b"x"] * (MAX_ROWS + 1))).startswith("413 201 rows")


def test_too_many_pixels_are_refused_from_the_headers_alone():
    huge, large = (header_of_a_bitmap(side) for side in (7100, 7000))
    with pytest.raises(TooManyPixels, match=r"Row 2, .* has more than 50,000,000 pixels"):
        call(native, colours(), *form(png("red"), huge))
    in_base64 = {"rows": [{"file": base64.b64encode(large).decode()}] * 11}
    for request in (form(*[large] * 11), (in_base64,)):
        assert refusal(native, colours(), *request).startswith("413 The images have more than 500,000,000")


def test_a_path_or_a_url_is_never_opened(tmp_path):
    (photo := tmp_path / "red.png").write_bytes(png("red"))
    for cell in (str(photo), photo.as_uri()):
        with pytest.raises(InputError, match="a path or a URL is never opened"):
            call(native, colours(), {"rows": [{"file": cell}] * 2})


@pytest.mark.parametrize("load", [classifier, regressor, colours])
def test_the_openapi_example_is_answered_as_the_schemas_say(load):
    model = load()
    document = orjson.loads(orjson.dumps(openapi.document("m", 3, model.manifest, "/v1/models/m/predict")))
    operation = document["paths"]["/v1/models/m/predict"]["post"]
    asked, answered = (
        part["content"]["application/json"]
        for part in (operation["requestBody"], operation["responses"]["200"])
    )
    request, answer = (
        jsonschema.Draft202012Validator(document | part["schema"]) for part in (asked, answered)
    )
    body = asked["example"] | ({"explain": True} if model.manifest.explained_rows else {})
    request.validate(body)
    answer.validate(call(native, model, body))
    assert not request.is_valid({"rows": [{}]})
    assert not answer.is_valid(call(native, model, body) | {"predictions": [{}]})
    schemathesis.openapi.from_dict(document).validate()
