"""Files that arrive as a multipart form. They stay in memory, since the body's size is bounded."""

from collections.abc import Sequence
from http import HTTPStatus

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from noria_components.capabilities.forms import FormField
from noria_serving.problems import HttpError

FIELD = "file"
HOW = f'Send each file as a part named "{FIELD}", as curl does with -F {FIELD}=@photo.jpg.'


def is_form(content_type: bytes) -> bool:
    return content_type[:19].lower() == b"multipart/form-data"


def files_in(body: bytes, content_type: bytes) -> list[bytes]:
    """The parts named `file`, in order."""
    if not (files := parts_in(body, content_type).get(FIELD)):
        raise HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, f"The form has no file. {HOW}")
    return files


def rows_in(body: bytes, content_type: bytes, fields: Sequence[FormField]) -> list[dict[str, object]]:
    """For a capability. A field that takes one value and comes several times makes a row of each."""
    parts, shared, varying = parts_in(body, content_type), dict[str, object](), {}
    for field in fields:
        cells = [part if field.medium else _text(field.name, part) for part in parts.get(field.name, ())]
        if field.shape == "files" or (field.shape == "texts" and len(cells) > 1):
            shared |= {field.name: cells} if cells else {}
        elif len(cells) > 1:
            varying[field.name] = cells
        elif cells:
            shared[field.name] = cells[0]
    if len({*map(len, varying.values())}) > 1:
        counts = " and ".join(f'{len(cells)} of "{name}"' for name, cells in varying.items())
        raise HttpError(
            HTTPStatus.UNPROCESSABLE_ENTITY, f"The form has {counts}. Send as many of each, or one."
        )
    rows = [shared | dict(zip(varying, cells, strict=True)) for cells in zip(*varying.values(), strict=True)]
    return rows or [shared]


def _text(name: str, part: bytes) -> str:
    try:
        return part.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, f'The part "{name}" is not text in UTF-8.') from None


def parts_in(body: bytes, content_type: bytes) -> dict[str, list[bytes]]:
    form = _Form()
    try:
        parser = MultipartParser(
            parse_options_header(content_type)[1].get(b"boundary", b""),
            {
                "on_part_begin": form.begin,
                "on_header_field": form.add_header,
                "on_header_value": form.add_value,
                "on_header_end": form.end_header,
                "on_part_data": form.add_content,
                "on_end": form.end,
            },
        )
        parser.write(body)
    except FormParserError:
        form.whole = False
    if not form.whole:
        raise HttpError(HTTPStatus.BAD_REQUEST, f"The body is not a whole multipart form. {HOW}")
    return {name: [bytes(content) for content in contents] for name, contents in form.parts.items()}


class _Form:
    def __init__(self) -> None:
        self.parts: dict[str, list[bytearray]] = {}
        self.whole = False
        self._header, self._value, self._content = b"", b"", bytearray()

    def begin(self) -> None:
        self._content = bytearray()

    def add_header(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def add_value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def end_header(self) -> None:
        is_disposition = self._header.lower() == b"content-disposition"
        if is_disposition and (name := parse_options_header(self._value)[1].get(b"name")):
            self.parts.setdefault(name.decode(errors="replace"), []).append(self._content)
        self._header = self._value = b""

    def add_content(self, data: bytes, start: int, end: int) -> None:
        self._content += data[start:end]

    def end(self) -> None:
        self.whole = True
