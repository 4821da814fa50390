"""The pages for trying a listing, and its card."""

import csv
import io
import math
from contextlib import suppress

from fastapi import APIRouter, Depends, Response

from noria.portal import answer_parts, drawings
from noria.portal.pages.row_forms import encoded, filled_row, most_file_mb, with_files
from noria.portal.pages.visits import Member, MemberVisit
from noria.snippets import curl_line, endpoint_of, snippets_of
from noria_components.capabilities.facts import Facts
from noria_components.tables.schema import ColumnType
from noria_components.tables.wording import require_columns
from noria_core.errors import Refusal
from noria_pipelines.market import calling, cards, listings
from noria_pipelines.market.interfaces import Interface

router = APIRouter(prefix="/services")

Row = dict[str, float | str | None]


@router.get("/{name}")
def service_page(visit: Member, name: str, version: str | None = None) -> Response:
    listing, card = (
        listings.describe_listing(visit.context, name),
        cards.card_of(visit.context, name, version),
    )
    return visit.page(
        "services/service.html", listing=listing, card=card, snippets=snippets_of(listing, card.interface)
    )


@router.post("/{name}/verify")
def verify_model(visit: Member, name: str) -> Response:
    calling.verify(visit.context, name)
    return visit.to(f"services/{name}")


@router.get("/{name}/try")
def try_page(visit: Member, name: str, version: str | None = None) -> Response:
    listing = listings.describe_listing(visit.context, name)
    listings.get_served(visit.context, name)
    return visit.page(
        "services/try.html",
        listing=listing,
        interface=calling.interface_of(visit.context, name, version),
        most_file_mb=most_file_mb(visit),
        drawings=drawings,
    )


@router.post("/{name}/try", dependencies=[Depends(with_files)])
def try_model(visit: Member, name: str) -> Response:
    interface = calling.interface_of(visit.context, name, visit.field("version") or None)
    row = _capability_row(visit, interface.capability) if interface.capability else _row(visit, interface)
    call = calling.Call(
        rows=[*_earlier(visit.field("earlier"), interface), row],
        version=interface.version,
        explain=bool(visit.field("explain")),
    )
    answer = calling.predict(visit.context, name, call, is_trial=True)
    endpoint = endpoint_of(listings.describe_listing(visit.context, name), interface.version)
    body = call.model_dump(exclude={"version"}, exclude_defaults=True)
    curl = None if interface.files else curl_line(endpoint, None, body)
    if facts := interface.capability:
        return visit.fragment(
            "capabilities/answer.html",
            answer=answer,
            parts=answer_parts.parts_of(answer["predictions"][0], facts.answer),
            files=facts.files,
            text=row.get("text", ""),
            curl=curl,
            drawings=drawings,
            answer_parts=answer_parts,
        )
    return visit.fragment(
        "services/answer.html",
        answer=answer,
        interface=interface,
        text=next((row[one.name] or "" for one in interface.inputs if one.type is ColumnType.TEXT), ""),
        curl=curl,
        drawings=drawings,
    )


def _capability_row(visit: MemberVisit, facts: Facts) -> Row:
    """The page shows the example's file wherever none is chosen."""
    shown = {one.name: facts.example[one.name] for one in facts.files if one.name in facts.example}
    return shown | filled_row(visit, facts.fields)


def _row(visit: MemberVisit, interface: Interface) -> Row:
    """Fields are numbered, since a column's name can be anything."""
    row: Row = {}
    for number, column in enumerate(interface.inputs):
        given = visit.form.get(f"input-{number}")
        if column.name in interface.files:
            row[column.name] = encoded(visit, given) or interface.example[column.name]
        else:
            row[column.name] = _cell(given if isinstance(given, str) else "", column.type)
    return row


def _earlier(pasted: str, interface: Interface) -> list[Row]:
    """The rows that a model of a series reads before the one that it is asked about."""
    lines = io.StringIO(pasted.strip(), newline="")
    try:
        header, *rows = [*filter(None, csv.reader(lines, delimiter="\t" if "\t" in pasted else ","))] or [[]]
    except csv.Error as error:
        raise Refusal(f"The earlier rows are not CSV: {error}.") from None
    if names := [name.strip() for name in header]:
        needed = [column.name for column in interface.inputs]
        require_columns("The pasted table", names, needed, "Name the columns in its first line.")
    for number, cells in enumerate(rows, 1):
        if len(cells) != len(names):
            raise Refusal(f"Earlier row {number} has {len(cells)} values for {len(names)} columns.")
    return [
        {one.name: _cell(cells[names.index(one.name)], one.type) for one in interface.inputs}
        for cells in rows
    ]


def _cell(typed: str, type_: ColumnType) -> float | str | None:
    """What is not a number is sent as typed, for the model to say what is wrong with it."""
    with suppress(ValueError):
        if type_ is ColumnType.NUMBER and math.isfinite(number := float(typed)):
            return number
    return typed.replace("\r\n", "\n") or None
