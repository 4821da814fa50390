"""Accounts from a table, as a spreadsheet saves it."""

import re
from pathlib import Path

from noria_components.tables.schema import ReadOptions
from noria_components.tables.wording import quoted, require_columns
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.errors import Refusal, TooLarge
from noria_core.records import Input
from noria_pipelines.accounts.members import add_members
from noria_pipelines.accounts.records import AddedMember, NewMember
from noria_pipelines.apart import apart
from noria_pipelines.datasets import uploads

MAX_PEOPLE = 1000
_COLUMNS = ("username", "role", "name", "email")


class Roster(Input):
    """An uploaded table with the columns username and role, and perhaps name and email."""

    upload: str
    encoding: str | None = None


@needs(Permission.PEOPLE)
def import_members(context: Context, roster: Roster) -> list[AddedMember]:
    added = add_members(context, read_roster(uploads.entry_of(context, roster.upload), roster.encoding))
    uploads.discard(context, roster.upload)
    return added


@apart
def read_roster(file: Path, encoding: str | None) -> list[NewMember]:
    from noria_components.tables.reading import read_cells

    table = read_cells(file, ReadOptions(encoding=encoding))
    columns = {re.sub(r"[\s_-]", "", column.name.lower()): column for column in table.columns}
    require_columns(table.name, list(columns), _COLUMNS[:2], "Each row needs a username and a role.")
    places = [f"{place} {line}" for place, lines in table.parts for line in lines]
    if len(places) > MAX_PEOPLE:
        raise TooLarge(f"{table.name} has more than {MAX_PEOPLE:,} rows, which is the limit. Split it.")
    if not places:
        raise Refusal(f"{table.name} has no rows. Add rows under its header.")
    cells = {name: c.spread(c.values).fillna("") for name, c in columns.items() if name in _COLUMNS}
    people: dict[str, NewMember] = {}
    for row, place in enumerate(places):
        try:
            person = NewMember.parse({name: column[row] for name, column in cells.items()})
        except Refusal as error:
            raise Refusal(f"{place}: {error}") from error
        if people.setdefault(person.username, person) != person:
            raise Refusal(f"{place}: {quoted(person.username)} is listed twice, with different details.")
    return list(people.values())
