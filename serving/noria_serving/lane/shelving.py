"""A call that adds entries to a model's shelf: `{"entries": [...]}`."""

import sqlite3
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path

import orjson

from noria_components.runtime import Model
from noria_components.shelving.stocked import Stocked
from noria_components.shelving.store import MOST_AT_ONCE, shelf_folder
from noria_core.errors import STATUSES, NoriaError, Refusal
from noria_serving.dialects.bodies import inflated, parsed, too_large, unprocessable
from noria_serving.dialects.protocol import Served
from noria_serving.frames import BY_KEY, SECTION
from noria_serving.lane.orders import Order
from noria_serving.problems import HttpError

SHAPE = '{"entries": [{"field": value}]}'


def attach_shelf(model: Model, order: Order) -> None:
    if not model.manifest.shelf:
        return
    if not order.shelves:
        raise NoriaError("Its shelf stays on the gateway's machine, so it has no lanes of its own.")
    Stocked(model, shelf_folder(Path(order.shelves), model.manifest.shelf_name, order.scene_id))


def add_entries(model: Model, headers: Mapping[str, str], body: bytes, served: Served) -> bytes:
    if not isinstance(stocked := model.predictor, Stocked):
        raise HttpError(HTTPStatus.NOT_FOUND, f'"{served.name}" has no shelf.')
    try:
        section = stocked.section(headers[SECTION])
        if headers[BY_KEY] and not section.events:
            raise HttpError(
                HTTPStatus.FORBIDDEN, f'A key adds nothing to "{section.name}". Use `noria shelves add`.'
            )
        document = parsed(inflated(body, headers, served), SHAPE)
        if type(entries := document.get("entries")) is not list:
            raise unprocessable(f'The body has no list named "entries". Send {SHAPE}.')
        if len(entries) > MOST_AT_ONCE:
            raise too_large(f"A request holds up to {MOST_AT_ONCE:,} entries. Send them in several.")
        return orjson.dumps(stocked.add(section, entries, partly=document.get("partly") is True))
    except Refusal as refusal:
        status = next(status for kind, status in STATUSES.items() if isinstance(refusal, kind))
        raise HttpError(HTTPStatus(status), str(refusal)) from None
    except sqlite3.OperationalError as error:
        raise HttpError.unavailable(f"The shelf cannot be written ({error}). Try again later.") from None
