"""Noria's own form: `{"rows": [...]}`, or files as the parts of a form."""

import orjson

from noria_serving.dialects.bodies import (
    check_files,
    check_rows,
    inflated,
    malformed,
    parsed,
    request_id,
    unprocessable,
    wants_explaining,
)
from noria_serving.dialects.protocol import Answers, Asked, Headers, Served
from noria_serving.dialects.uploads import FIELD, files_in, is_form, rows_in

SHAPE = '{"rows": [{"column": value}]}'


def read(body: bytes, headers: Headers, served: Served) -> Asked:
    if "content-encoding" in headers:
        body = inflated(body, headers, served)
    if body[:1] != b"{" and is_form(content_type := headers.get("content-type", "").encode("latin-1")):
        return _form(body, content_type, served)
    document = parsed(body, SHAPE)
    if type(rows := document.get("rows")) is not list:
        raise unprocessable(f'The body has no list named "rows". Send {SHAPE}.')
    explain = "explain" in document and wants_explaining(document)
    if explain or len(rows) > 1:
        check_rows(len(rows), served, explain)
        check_files(rows, served)
    return Asked(rows, explain)


def _form(body: bytes, content_type: bytes, served: Served) -> Asked:
    if facts := served.manifest.capability:
        rows = rows_in(body, content_type, facts.fields)
    elif served.manifest.takes:
        rows = [{FIELD: content} for content in files_in(body, content_type)]
    else:
        raise malformed(f"{served.name} takes no files, so the body must be JSON, not a form. Send {SHAPE}.")
    check_rows(len(rows), served)
    check_files(rows, served)
    return Asked(rows)


def write(asked: Asked, answers: Answers, served: Served) -> tuple[bytes, None]:
    answer = {
        "model": served.name,
        "version": served.version,
        "request_id": asked.request_id or request_id(),
        "predictions": answers,
    }
    return orjson.dumps(answer), None
