"""The kind that predicts a class from one column of text."""

import re
import unicodedata
from collections.abc import Sequence

import pandas as pd

from noria_components.embeddings.encoders import (
    ENGLISH,
    LARGE_CHINESE,
    LARGE_ENGLISH,
    MULTILINGUAL,
    TextEncoder,
)
from noria_components.kinds.embedded import EmbeddedKind, Subject
from noria_components.tables.schema import TEXT_CLASSIFICATION, ColumnType, Goal
from noria_components.tables.table import Table
from noria_components.tables.wording import error, listed, note, quoted

NGRAMS, EMBEDDINGS, COMBINED, KERNEL, FINE_TUNED = "ngrams", "embeddings", "combined", "kernel", "fine-tuned"

_SAMPLE = 2000
_FOREIGN_TEXTS = 0.05
_FOREIGN_LETTERS = 0.02
_CHINESE_TEXTS = 0.9
_HAN, _KANA_OR_HANGUL = re.compile("[\u3400-\u9fff]"), re.compile("[\u3041-\u30fa\uac00-\ud7a3]")


def find_text(table: Table, goal: Goal) -> Subject:
    """The column with the longest cells. One that was typed as text goes before categories and ids."""
    others = [column for column in table.columns if column.name not in (goal.target, *goal.drop)]
    ranks = {
        column.name: (column.type is ColumnType.TEXT, column.type is not ColumnType.ID, _length(cells))
        for column in others
        if (cells := table.frame[column.name]).dtype.kind == "O" and cells.nunique() > 1
    }
    if not ranks:
        message = f"{table.name} has no column of varied text to learn from. Name one with --type COL=text."
        return Subject(None, (error(message),))
    name = max(ranks, key=ranks.__getitem__)
    message = f"The model reads the text in {quoted(name)}."
    if left_out := [column.name for column in others if column.name != name]:
        message += f" Left out: {listed(left_out)}. To read another column, pass this one to --drop."
    return Subject(name, (note(message, name),), key=(name,))


def choose_encoder(frame: pd.DataFrame, column: str) -> TextEncoder:
    """The small one, for labelling, where people wait for it."""
    return encoders_for(_sample(frame[column]))[-1]


def encoders_for(texts: Sequence[str]) -> tuple[TextEncoder, ...]:
    """Those that read their language, the largest first."""
    sample = [text for text in texts[:: len(texts) // _SAMPLE + 1] if text]
    if sum(map(_is_foreign, sample)) <= _FOREIGN_TEXTS * len(sample):
        return LARGE_ENGLISH, ENGLISH
    chinese = sum(bool(_HAN.search(text)) and not _KANA_OR_HANGUL.search(text) for text in sample)
    return (LARGE_CHINESE, MULTILINGUAL) if chinese >= _CHINESE_TEXTS * len(sample) else (MULTILINGUAL,)


def _sample(cells: pd.Series) -> list[str]:
    return cells.dropna().iloc[:: len(cells) // _SAMPLE + 1].tolist()


def _length(cells: pd.Series) -> float:
    # In bytes, since a Chinese character says about as much as three letters.
    return sum(len(text.encode()) for text in _sample(cells))


def _is_foreign(text: str) -> bool:
    """Whether it is in another script, or has accents enough to be in another language."""
    letters = [character for character in unicodedata.normalize("NFKC", text[:200]) if character.isalpha()]
    return sum(not letter.isascii() for letter in letters) > _FOREIGN_LETTERS * len(letters)


CLASSIFICATION = EmbeddedKind(
    TEXT_CLASSIFICATION,
    find_text,
    choose_encoder,
    algorithms=(NGRAMS, EMBEDDINGS, COMBINED, KERNEL, FINE_TUNED),
    options=(*EmbeddedKind.options, "latency_ms"),
)
