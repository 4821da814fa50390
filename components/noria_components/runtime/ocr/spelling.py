"""Rewrites what a recogniser read in the way that the labels are written."""

from typing import Literal

from pydantic import Field

from noria_core.records import Record

Case = Literal["kept", "upper", "lower"]


class Spelling(Record):
    case: Case = "kept"
    swaps: dict[str, str] = Field({}, description="A character that the labels write as another.")
    gaps: dict[str, bool] = Field({}, description="By `joint`, whether a space stands there.")

    def apply(self, text: str) -> str:
        cased = {"kept": text, "upper": text.upper(), "lower": text.lower()}[self.case]
        letters, spaced = unspaced("".join(self.swaps.get(letter, letter) for letter in cased))
        return letters[:1] + "".join(
            " " * self.gaps.get(joint(letters, at), at in spaced) + letters[at]
            for at in range(1, len(letters))
        )


def unspaced(text: str) -> tuple[str, set[int]]:
    """The text without its spaces, and the places of the characters that had one before them."""
    letters, spaced = "", set()
    for word in text.split():
        spaced.add(len(letters))
        letters += word
    return letters, spaced


def joint(letters: str, at: int) -> str:
    """The two characters that meet there. One digit stands for all, and so does one letter of each sort."""
    return _sort(letters[at - 1]) + _sort(letters[at])


def _sort(letter: str) -> str:
    if letter.isalpha():
        return "A" if letter.upper() != letter.lower() else "文"
    return "0" if letter.isdigit() else letter
