"""Noria's own form: `{"rows": [...]}`, or images as the parts of a form."""

import codecs
import os
from http import HTTPStatus

import orjson

from noria_serving.dialects.protocol import Answers, Asked, Headers, Served
from noria_serving.dialects.uploads import FIELD, files_in, is_form
from noria_serving.problems import HttpError

SHAPE = '{"rows": [{"column": value}]}'


def read(body: bytes, headers: Headers, served: Served) -> Asked:
    content_type = headers.get("content-type", "").encode("latin-1")
    if is_form(content_type) and served.manifest.takes_images:
        return Asked([{FIELD: content} for content in files_in(body, content_type)])
    try:
        document = orjson.loads(body.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise HttpError(
            HTTPStatus.BAD_REQUEST,
            f"The body is not JSON in UTF-8: {error}. Send {SHAPE}, with null for a missing value.",
        ) from error
    rows = document.get("rows") if isinstance(document, dict) else None
    if not isinstance(rows, list):
        raise HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, f'The body has no list named "rows". Send {SHAPE}.')
    return Asked(rows, document.get("explain") is True)


def write(asked: Asked, answers: Answers, served: Served) -> tuple[bytes, None]:
    request_id = os.urandom(16).hex()
    answer = {
        "model": served.name,
        "version": served.version,
        "request_id": request_id,
        "predictions": answers,
    }
    return orjson.dumps(answer), None
