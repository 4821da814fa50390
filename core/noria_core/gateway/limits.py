"""How many rows one request may have. A call must end well before the gateway gives it up."""

from collections.abc import Collection

MOST_EMBEDDED_ROWS = 1000
"""A text, an image or a sound takes milliseconds."""
MOST_SEARCHED_IMAGES = 16
"""Finding the objects or the text in an image can take seconds."""


def most_rows(max_rows: int, embeds: bool, fields: Collection[str]) -> int:
    if "boxes" in fields:
        return min(max_rows, MOST_SEARCHED_IMAGES)
    return min(max_rows, MOST_EMBEDDED_ROWS) if embeds else max_rows
