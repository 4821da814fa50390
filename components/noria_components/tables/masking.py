"""Keeping the cells of sensitive columns out of what people read."""

import re
from collections.abc import Collection

from noria_components.tables.wording import quoted

MASK = "••••"


def redact(message: str, sensitive: Collection[str]) -> str:
    """In each line about a sensitive column, hide whatever else is quoted or offered to --na."""
    return "\n".join(_redact_line(line, sensitive) for line in message.split("\n"))


def _redact_line(line: str, sensitive: Collection[str]) -> str:
    before, cause, _ = line.partition(" could not answer: ")
    if cause and sensitive:
        # A model's own words, which may repeat any cell.
        return f"{before}{cause}{MASK}."
    for name in sensitive:
        # The runtime's refusal of a cell, which it shows as Python writes it.
        before, column, _ = line.partition(f'column "{name}": ')
        if column:
            return before + column + MASK + " cannot be read."
    names = [re.escape(quoted(name)) for name in sensitive if quoted(name) in line]
    if not names:
        return line
    # Cells may hold quotes, so all from the first quote to the last goes, on each side of a name.
    parts = re.split(f"({'|'.join(names)})", re.sub(r"--na .*(?=, or pass )", f"--na {MASK}", line))
    return "".join(part if at % 2 else re.sub('".*"', MASK, part) for at, part in enumerate(parts))
