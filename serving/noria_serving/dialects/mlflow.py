"""The bodies of `mlflow models serve`, answered as it answers for Noria's MLflow model."""

import csv
import io
import reprlib
from collections import Counter
from http import HTTPStatus
from typing import Any

import orjson

from noria_components.answer_fields import records_of
from noria_serving.dialects.bodies import (
    check_files,
    check_rows,
    fewer_rows,
    inflated,
    malformed,
    parsed,
    too_large,
    unprocessable,
    wants_explaining,
)
from noria_serving.dialects.protocol import Answers, Asked, Headers, Served
from noria_serving.problems import HttpError

FORMS = ("dataframe_split", "dataframe_records", "instances", "inputs")
SHAPE = '{"dataframe_records": [{"column": value}]}'


def read(body: bytes, headers: Headers, served: Served) -> Asked:
    body = inflated(body, headers, served)
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    if "parquet" in media_type:
        raise HttpError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Parquet is not read here. Send JSON or text/csv.")
    asked = Asked(_csv(body, served)) if media_type == "text/csv" else _json(parsed(body, SHAPE), served)
    check_rows(len(asked.rows), served, asked.explain)
    check_files(asked.rows, served)
    head, first = served.manifest.head, next(iter(asked.rows), None)
    if head and head.time and isinstance(first, dict) and head.time not in first:
        raise unprocessable(f'The rows have no column "{head.time}". Give the time of each.')
    return asked


def _json(document: dict[str, Any], served: Served) -> Asked:
    given = [form for form in FORMS if form in document]
    if len(given) != 1:
        raise unprocessable(f"The body must have exactly one of {', '.join(FORMS)}. Send {SHAPE}.")
    form, data = given[0], document[given[0]]
    if form == "dataframe_split":
        rows = _split(data, served)
    elif isinstance(data, list):
        rows = _records(data, served)
    elif isinstance(data, dict) and form != "dataframe_records":
        rows = _columns(data, served)
    else:
        raise unprocessable(f'"{form}" must be a list of rows. Send {SHAPE}.')
    return Asked(rows, wants_explaining(document.get("params")))


def _names(served: Served) -> list[str]:
    return [column.name for column in served.manifest.inputs]


def _split(frame: object, served: Served) -> list[Any]:
    if not isinstance(frame, dict) or not isinstance(frame.get("data"), list):
        raise unprocessable('"dataframe_split" must be {"columns": [name], "data": [[value]]}.')
    if not isinstance(columns := frame.get("columns", _names(served)), list):
        raise unprocessable('"columns" must be a list of names.')
    return _table([str(name) for name in columns], frame["data"], served)


def _records(records: list[Any], served: Served) -> list[Any]:
    """Rows without names have their values in the order of the model's inputs."""
    if not records or not isinstance(records[0], dict):
        return _table(_names(served), records, served)
    check_rows(len(records), served)
    # As in a DataFrame, a column that some rows have is a missing value in the others.
    blank = {
        name: None for name in _names(served) if any(type(row) is dict and name in row for row in records)
    }
    return [blank | row if type(row) is dict else row for row in records]


def _columns(columns: dict[str, Any], served: Served) -> list[Any]:
    """A list for each column, or one value for each."""
    lists = {name: columns[name] for name in _names(served) if isinstance(columns.get(name), list)}
    lengths = {len(cells) for cells in lists.values()}
    if len(lengths) > 1:
        raise unprocessable(
            f"The columns have from {min(lengths):,} to {max(lengths):,} values. They must agree."
        )
    check_rows(count := max(lengths, default=1), served)
    shared = {name: columns[name] for name in _names(served) if name in columns}
    return [shared | {name: cells[row] for name, cells in lists.items()} for row in range(count)]


def _table(header: list[str], lines: list[Any], served: Served) -> list[Any]:
    check_rows(len(lines), served)
    needed, times = set(_names(served)), Counter(header)
    if twice := next((name for name in header if name in needed and times[name] > 1), None):
        raise unprocessable(f'There are two columns named "{twice}".')
    places = [(name, place) for place, name in enumerate(header) if name in needed]
    rows = []
    for number, line in enumerate(lines, 1):
        cells = line if isinstance(line, list) else [line]
        if len(cells) != len(header):
            raise unprocessable(
                f"Row {number} has {len(cells)} values for {len(header)} columns: {reprlib.repr(header)}."
            )
        rows.append({name: cells[place] for name, place in places})
    return rows


def _csv(body: bytes, served: Served) -> list[Any]:
    # One cell may be a file in base64.
    csv.field_size_limit(max(csv.field_size_limit(), served.max_bytes))
    try:
        lines = filter(None, csv.reader(io.StringIO(body.decode("utf-8-sig"), newline=""), strict=True))
        header = next(lines, None)
        rows = [line for _, line in zip(range(served.max_rows + 1), lines, strict=False)]
    except (UnicodeDecodeError, csv.Error) as error:
        raise malformed(f"The body is not CSV in UTF-8: {error}.") from None
    if header is None:
        raise unprocessable("The CSV is empty. Its first line must name the columns.")
    if len(rows) > served.max_rows:
        raise too_large(f"The CSV is over the limit of {served.max_rows:,} rows. {fewer_rows(served)}")
    return _table(header, rows, served)


def write(asked: Asked, answers: Answers, served: Served) -> tuple[bytes, None]:
    records = records_of(answers, served.manifest.fields, served.manifest.classes)
    return orjson.dumps({"predictions": records}), None
