"""Reads Universal Binary JSON as XGBoost writes it. XGBoost's own reader runs past the end of a cut file."""

import io
import struct
from typing import Any

_NUMBERS = {b"i": "b", b"U": "B", b"I": "h", b"l": "i", b"L": "q", b"d": "f", b"D": "d"}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def read_ubjson(content: bytes) -> Any:
    return _Reader(content).value()


class _Reader(io.BytesIO):
    def value(self) -> Any:
        marker = self._take(1)
        if marker in _CONSTANTS:
            return _CONSTANTS[marker]
        if marker in _NUMBERS:
            return self._numbers(marker, 1)[0]
        if marker == b"S":
            return self._text()
        if marker == b"[":
            return self._list()
        if marker != b"{":
            raise ValueError(f"byte {self.tell()} is not UBJSON")
        entries = {}
        while not self._skips(b"}"):
            name = self._text()
            entries[name] = self.value()
        return entries

    def _list(self) -> list[Any]:
        marker = self._take(1) if self._skips(b"$") else None
        if self._skips(b"#"):
            count = self.value()
            return self._numbers(marker, count) if marker else [self.value() for _ in range(count)]
        values = []
        while not self._skips(b"]"):
            values.append(self.value())
        return values

    def _numbers(self, marker: bytes, count: int) -> list[Any]:
        code = _NUMBERS[marker]
        content = self._take(count * struct.calcsize(f">{code}"))
        return list(struct.unpack(f">{count}{code}", content))

    def _text(self) -> str:
        return self._take(self.value()).decode()

    def _skips(self, marker: bytes) -> bool:
        found = self._take(1) == marker
        self.seek(found - 1, io.SEEK_CUR)
        return found

    def _take(self, count: int) -> bytes:
        if len(content := self.read(count)) != count:
            raise ValueError("it ends too early")
        return content
