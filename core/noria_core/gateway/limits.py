"""How many rows one request may have. A call must end well before the gateway gives it up."""

from collections.abc import Collection

MOST_EMBEDDED_ROWS = 1000
"""A text, an image or a sound takes milliseconds."""
MOST_SEARCHED_IMAGES = 16
"""Finding the objects or the text in an image can take seconds."""
MOST_ADAPTED_TEXTS = 100
"""A capability may run a large network several times for one text."""


def most_rows(max_rows: int, embeds: bool, fields: Collection[str], has_files: bool = False) -> int:
    if "boxes" in fields or ("answer" in fields and has_files):
        return min(max_rows, MOST_SEARCHED_IMAGES)
    if "answer" in fields:
        return min(max_rows, MOST_ADAPTED_TEXTS)
    return min(max_rows, MOST_EMBEDDED_ROWS) if embeds else max_rows
