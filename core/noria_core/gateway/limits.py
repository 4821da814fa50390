"""How many rows one request may have."""

MOST_EMBEDDED_ROWS = 1000
"""A text or an image takes milliseconds, and a call must end well before the gateway gives it up."""


def most_rows(max_rows: int, embeds: bool) -> int:
    return min(max_rows, MOST_EMBEDDED_ROWS) if embeds else max_rows
