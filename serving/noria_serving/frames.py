"""The messages between the gateway and a lane: a fixed header, optional JSON, and a body."""

from struct import Struct

CALL, ANSWER, LOAD, LOADED, UNLOAD, PING, LEAVING, ENTRY = range(8)
"""The kinds. They are plain numbers, since an enum is slow to look up."""

NATIVE, OIP, MLFLOW, SHELF = range(4)
"""A call's code names its dialect. That of an answer is its HTTP status."""
SECTION, BY_KEY = "section", "by-key"
"""Among the headers of a call that adds to a shelf."""
WITH_GIST = 0x100
"""In a call's code: the answer's details also give each row's prediction."""
LOGGED = 0x200
"""In a call's code: an entry for the prediction log comes before the answer.

Its subject is the number of rows, its details are the line, and its body is the request's id and the files.
After a 422 the details are the columns at fault.
"""

PROTOCOL = "noria-lane/2"

_HEADER = Struct("<BHIQII")
_SIZE = _HEADER.size

Frame = tuple[int, int, int, int, bytes, bytes]
"""Kind, code, version's id (in an answer, the microseconds spent), call's number, details, body."""


def frame(
    kind: int, code: int = 0, subject: int = 0, number: int = 0, details: bytes = b"", body: bytes = b""
) -> bytes:
    return _HEADER.pack(kind, code, subject, number, len(details), len(body)) + details + body


class Reader:
    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._missing = 0

    def feed(self, data: bytes) -> list[Frame]:
        """The frames that these bytes complete."""
        if self._parts:
            self._parts.append(data)
            self._missing -= len(data)
            if self._missing > 0:
                return []
            data, self._parts = b"".join(self._parts), []
        frames, at, end = [], 0, len(data)
        while at < end:
            stop = start = at + _SIZE
            if start <= end:
                kind, code, subject, number, details, body = _HEADER.unpack_from(data, at)
                stop = start + details + body
            if stop > end:
                self._parts, self._missing = [data[at:]], stop - end
                break
            frames.append((kind, code, subject, number, data[start : stop - body], data[stop - body : stop]))
            at = stop
        return frames
