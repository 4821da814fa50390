"""What every dialect does with a body: inflate it, parse it, and hold it to the limits."""

import codecs
import zlib
from http import HTTPStatus
from random import randbytes
from typing import Any

import orjson

from noria_components.runtime import InputError
from noria_serving.dialects.protocol import Headers, Served
from noria_serving.problems import HttpError

_GZIP = 16 + zlib.MAX_WBITS
_MOST_GZIP_MEMBERS = 1024
# Three bytes of JSON can be an object that takes 80 once parsed.
_MOST_BRACKETS = 1_000_000


def malformed(detail: str) -> HttpError:
    return HttpError(HTTPStatus.BAD_REQUEST, detail)


def unprocessable(detail: str) -> HttpError:
    return HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, detail)


def too_large(detail: str) -> HttpError:
    return HttpError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)


def request_id() -> str:
    """It is no secret, so it is spared the system call of `os.urandom`."""
    return randbytes(16).hex()


def inflated(body: bytes, headers: Headers, served: Served) -> bytes:
    coding = headers.get("content-encoding")
    if not coding or (coding := coding.strip().lower()) == "identity":
        return body
    if coding not in ("gzip", "x-gzip", "deflate"):
        raise HttpError(
            HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
            f"The body is compressed with {coding[:40]}. Use gzip or deflate, or send it plain.",
            {"accept-encoding": "gzip, deflate"},
        )
    try:
        return _inflate(body, _deflate_format(body) if coding == "deflate" else _GZIP, served.max_bytes)
    except zlib.error:
        raise malformed(f"The body is not whole {coding} data, though Content-Encoding says so.") from None


def _deflate_format(body: bytes) -> int:
    """HTTP's deflate has zlib's header, and some clients leave it out."""
    has_header = len(body) > 1 and body[0] & 15 == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0
    return zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS


def _inflate(body: bytes, form: int, most: int) -> bytes:
    content = bytearray()
    for _ in range(_MOST_GZIP_MEMBERS if form == _GZIP else 1):
        inflater = zlib.decompressobj(form)
        content += inflater.decompress(body, most + 1 - len(content))
        if len(content) > most:
            raise too_large(f"Inflated, the body is over the limit of {most:,} bytes. Send fewer rows.")
        if not inflater.eof:
            break
        if not (body := inflater.unused_data):
            return bytes(content)
    raise zlib.error


def parsed(body: bytes, shape: str) -> dict[str, Any]:
    """The JSON object. Any other JSON gives an empty one, so that the caller names what it lacks."""
    if len(body) > _MOST_BRACKETS and body.count(b"{") + body.count(b"[") > _MOST_BRACKETS:
        raise too_large(f"The body opens more than {_MOST_BRACKETS:,} objects and lists. Send fewer rows.")
    try:
        document = orjson.loads(body.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise malformed(
            f"The body is not JSON in UTF-8: {error}. Send {shape}, with null for a missing value."
        ) from error
    return document if type(document) is dict else {}


def fewer_rows(served: Served) -> str:
    if served.manifest.together:
        return (
            f"{served.name} reads the rows of a request together, so send fewer series or a shorter "
            "stretch of time, or score them as a batch."
        )
    return "Send them in several requests."


def check_rows(count: int, served: Served, explain: bool = False) -> None:
    if count > served.max_rows:
        raise too_large(f"{count:,} rows are over the limit of {served.max_rows:,}. {fewer_rows(served)}")
    if not explain:
        return
    if not (most := served.manifest.explained_rows):
        raise unprocessable(served.manifest.unexplained(served.name))
    if count > most:
        raise too_large(f"{served.name} explains up to {most} rows at once. Send them in several requests.")


def check_files(rows: list[Any], served: Served) -> None:
    """Of all the rows together. The model checks each file, but it may be given several requests at once."""
    if len(rows) < 2 or not served.manifest.takes:
        return
    if served.manifest.takes == "image":
        from noria_components.runtime.images import check_total_pixels as check_total
    elif served.manifest.takes == "video":
        from noria_components.runtime.videos import check_total_pixels as check_total
    else:
        from noria_components.runtime.sounds import check_total_seconds as check_total

    column = served.manifest.inputs[0].name
    try:
        check_total(row.get(column) for row in rows if isinstance(row, dict))
    except InputError as error:
        raise too_large(str(error)) from None


def wants_explaining(options: object) -> bool:
    """`options` is the part of a body that may hold `explain`."""
    wish = options.get("explain") if isinstance(options, dict) else None
    if wish is None or isinstance(wish, bool):
        return bool(wish)
    raise unprocessable('"explain" must be true or false.')
