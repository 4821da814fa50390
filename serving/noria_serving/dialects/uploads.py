"""Files that arrive as a multipart form. They stay in memory, since the body's size is bounded."""

from http import HTTPStatus

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from noria_serving.problems import HttpError

FIELD = "file"
HOW = f'Send each file as a part named "{FIELD}", as curl does with -F {FIELD}=@photo.jpg.'


def is_form(content_type: bytes) -> bool:
    return content_type[:19].lower() == b"multipart/form-data"


def files_in(body: bytes, content_type: bytes) -> list[bytes]:
    """The parts named `file`, in order."""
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
    if not form.files:
        raise HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, f"The form has no file. {HOW}")
    return [bytes(content) for content in form.files]


class _Form:
    def __init__(self) -> None:
        self.files: list[bytearray] = []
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
        if is_disposition and parse_options_header(self._value)[1].get(b"name") == FIELD.encode():
            self.files.append(self._content)
        self._header = self._value = b""

    def add_content(self, data: bytes, start: int, end: int) -> None:
        self._content += data[start:end]

    def end(self) -> None:
        self.whole = True
