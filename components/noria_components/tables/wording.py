"""Pieces that the messages about tables share."""

import difflib
import shlex
import unicodedata
from collections.abc import Iterable, Sequence

from noria_components.tables.schema import Goal, Problem, Severity
from noria_core.errors import Refusal
from noria_core.extensions import extension_names


def printable(text: str) -> str:
    """Spell out control characters, so that a cell cannot steer the terminal."""
    return "".join(repr(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)


def quoted(text: str) -> str:
    return f'"{printable(text if len(text) <= 60 else text[:57] + "...")}"'


def spell(value: object) -> str:
    """A cell or a bound as a person would write it."""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return str(value) if isinstance(value, str) else str(value).removesuffix(" 00:00:00")


def listed(texts: Sequence[str], most: int = 5) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def flag(option: str, value: str) -> str:
    """An option as it can be pasted into a shell."""
    return f"{option} {printable(shlex.quote(value))}"


def note(message: str, column: str | None = None) -> Problem:
    return Problem(severity=Severity.NOTE, message=message, column=column)


def warning(message: str, column: str | None = None) -> Problem:
    return Problem(severity=Severity.WARNING, message=message, column=column)


def error(message: str, column: str | None = None) -> Problem:
    return Problem(severity=Severity.ERROR, message=message, column=column)


def require_columns(table: str, names: Sequence[str], wanted: Iterable[str], fix: str) -> None:
    """Refuse the first wanted name that the table lacks, and offer the closest one that it has."""
    for name in wanted:
        if name not in names:
            folded = {known.casefold(): known for known in names}
            close = difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=0.5)
            offer = f"Closest: {quoted(folded[close[0]])}" if close else f"It has {listed(names, 10)}"
            raise Refusal(f"{table} has no column {quoted(name)}. {offer}. {fix}")


def require_goal(table: str, names: Sequence[str], goal: Goal) -> None:
    if goal.kind is not None and goal.kind not in (kinds := extension_names("kinds")):
        raise Refusal(f"{quoted(goal.kind)} is not a kind. Choose from {', '.join(kinds)} with --kind.")
    if goal.target is not None:
        require_columns(table, names, [goal.target], "Name the target with --target.")
        if goal.target in goal.drop:
            raise Refusal(f"{quoted(goal.target)} is the target, so it cannot be left out with --drop.")
