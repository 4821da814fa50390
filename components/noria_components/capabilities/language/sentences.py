"""Finds sentences by their punctuation, and tells Chinese ones from others. Places count code points."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

_HAN, _LATIN = re.compile(f"[{HAN}]"), re.compile("[A-Za-z]+")
_SHORTENED = (
    "Mr",
    "Mrs",
    "Ms",
    "Dr",
    "Prof",
    "St",
    "No",
    "Inc",
    "Ltd",
    "Co",
    "vs",
    r"e\.g",
    r"i\.e",
    "[A-Z]",
)
_NOT_SHORTENED = "".join(rf"(?<!\b{word})" for word in _SHORTENED)
_END = re.compile(
    rf"""[。！？]++[”’」』）"']*
    | (?<=[{HAN}])[!?]++[”’)"']*
    | (?<![!?])[!?]++[”’)"']*+(?=[\s{HAN}])
    | {_NOT_SHORTENED}\.[”’)"']*+(?=\s)
    | \n(?![a-z])  # A line that goes on in lower case was only wrapped.
    """,
    re.VERBOSE,
)


class Piece(NamedTuple):
    start: int
    end: int
    text: str


def sentences(text: str) -> list[Piece]:
    ends = [end.end() for end in _END.finditer(text)]
    parts = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return list(placed(filter(None, parts), text))


def placed(parts: Iterable[str], text: str) -> Iterator[Piece]:
    """The parts follow each other in the text, with nothing but white space between them."""
    end = 0
    for part in parts:
        start = text.index(part, end)
        end = start + len(part)
        yield Piece(start, end, part)


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


def is_chinese(text: str) -> bool:
    """Whether it has more Chinese characters than Latin words."""
    return len(_HAN.findall(text)) > len(_LATIN.findall(text))
