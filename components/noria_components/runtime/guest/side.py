"""The guest's side of the line, and the form of a message on it. It runs alone, from Python 3.7 on.

A model's script defines `load(folder, settings)`, which returns the function that answers a message.
While that works it may call the global `report(share)`, if its caller has said that it listens.
"""

from __future__ import annotations

import contextlib
import json
import runpy
import socket
import struct
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

HEAD = struct.Struct("<QQ")
"""The lengths of the JSON, and of the bytes behind it that it points into."""
_RAW = "\0raw"
_NUMBERS = ("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
_TYPES = (*_NUMBERS, "float16", "float32", "float64")


def pack(message: Any) -> bytes:
    raw = bytearray()

    def written(part: Any) -> Any:
        if isinstance(part, bytes):
            form, content = None, part
        elif getattr(part, "ndim", 0) and part.dtype.name in _TYPES:
            form, content = [part.dtype.name, part.shape], part.astype(part.dtype.name, copy=False).tobytes()
        elif hasattr(part, "tolist"):
            return part.tolist()
        else:
            raise TypeError(f"a {type(part).__name__} cannot be sent")
        raw.extend(content)
        return {_RAW: [len(raw) - len(content), len(raw), form]}

    text = json.dumps(message, default=written).encode()
    return b"".join([HEAD.pack(len(text), len(raw)), text, raw])


def unpack(read: Callable[[int], bytes], most: int) -> Any:
    """Whatever it is given, it makes only JSON's values, bytes and arrays of numbers, or raises."""
    text_length, raw_length = HEAD.unpack(read(HEAD.size))
    if text_length + raw_length > most:
        raise ValueError(f"it is longer than {most >> 20} MB")
    text, raw, used = read(text_length), memoryview(read(raw_length)), [0]

    def revived(part: dict[str, Any]) -> Any:
        if _RAW not in part:
            return part
        start, end, form = part[_RAW]
        # Pieces that overlapped could make far more than was sent.
        if not used[0] == start <= end or (form and form[0] not in _TYPES):
            raise ValueError("it holds a broken array")
        used[0] = end
        if not form:
            return bytes(raw[start:end])
        import numpy

        return numpy.frombuffer(raw[start:end], form[0]).reshape(form[1]).copy()

    return json.loads(text, object_hook=revived)


def _cause(error: BaseException) -> str:
    traceback.print_exc()
    return str(error) if isinstance(error, SystemExit) else f"{type(error).__name__}: {error}"


def main(descriptor: str, script: str, folder: str) -> None:
    # Short of memory, the kernel should end a guest before any service.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    line = socket.socket(fileno=int(descriptor))
    read = line.makefile("rb").read
    given = {"report": lambda share: line.sendall(pack({"progress": share}))}
    try:
        answer = runpy.run_path(script, given)["load"](Path(folder), unpack(read, sys.maxsize))
    except (Exception, SystemExit) as error:
        return line.sendall(pack({"error": _cause(error)}))
    line.sendall(pack({"answer": None}))
    while True:
        message = unpack(read, sys.maxsize)
        try:
            reply = pack({"answer": answer(message)})
        except Exception as error:
            reply = pack({"error": _cause(error)})
        line.sendall(reply)


if __name__ == "__main__":
    main(*sys.argv[1:])
