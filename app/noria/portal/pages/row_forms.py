"""Reads the forms that hold a model's inputs: files, and the fields of a capability's row or entry."""

import base64
from collections.abc import AsyncIterator, Sequence
from typing import Any

from fastapi import Request
from starlette.datastructures import UploadFile

from noria.portal.hardening import MAX_BODY_BYTES
from noria.portal.pages.visits import MOST_FIELDS, MemberVisit
from noria_components.capabilities.forms import FormField, read_typed
from noria_core.errors import Refusal, TooLarge

_MOST_FILES = 16
_PREFIX = "field:"


async def with_files(request: Request) -> AsyncIterator[None]:
    """A request keeps its first reading of the form. A visit's own takes no files."""
    async with request.form(max_files=_MOST_FILES, max_fields=MOST_FIELDS):
        yield


def typed_values(visit: MemberVisit) -> dict[str, str]:
    return {
        name.removeprefix(_PREFIX): value.replace("\r\n", "\n")
        for name, value in visit.form.items()
        if name.startswith(_PREFIX) and isinstance(value, str) and value
    }


def filled_row(visit: MemberVisit, fields: Sequence[FormField]) -> dict[str, Any]:
    """What was left empty is left out."""
    row = read_typed(fields, typed_values(visit))
    for field in fields:
        files = [file for part in visit.form.getlist(_PREFIX + field.name) if (file := encoded(visit, part))]
        if field.medium and files:
            row[field.name] = files if field.shape == "files" else files[0]
    return row


def encoded(visit: MemberVisit, given: UploadFile | str | None) -> str | None:
    if not (isinstance(given, UploadFile) and given.filename):
        return None
    if not (content := given.file.read()):
        raise Refusal("The file is empty.")
    if len(content) > (most := most_file_mb(visit)) * 10**6:
        raise TooLarge(f"The file is over the limit of {most:g} MB. Choose a smaller one.")
    return base64.b64encode(content).decode()


def most_file_mb(visit: MemberVisit) -> float:
    """It travels on in base64, which takes a third more."""
    return 0.75 * min(MAX_BODY_BYTES >> 20, visit.settings.gateway_max_body_mb)
