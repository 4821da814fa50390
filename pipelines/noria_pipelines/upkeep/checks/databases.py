"""The databases themselves, and how much there is in Noria's to compare."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from sqlalchemy import func

from noria_core.context import Context
from noria_core.database.tables import DatasetVersion, Grant, Handout, ListedVersion, Training
from noria_core.settings import Settings
from noria_core.states import HandoutState
from noria_core.stores import databases
from noria_pipelines.upkeep.checks.faults import Fault
from noria_pipelines.upkeep.forgotten import forgotten
from noria_pipelines.upkeep.workspaces import predates_database, unknown_workspaces

_ANOTHER_DATABASE = "Check the setting database_url, or restore a backup."


def check_files(settings: Settings) -> Iterator[Fault]:
    for database in databases(settings):
        if not database.url and (damage := _damage(database.file)):
            yield Fault(database.name, f"SQLite says: {damage}", "Restore a backup.")


def check_workspaces(settings: Settings) -> Iterator[Fault]:
    for code in unknown_workspaces(settings):
        yield Fault(f"workspaces/{code}", "The database has no such workspace.", _ANOTHER_DATABASE)


def check_age(context: Context) -> Iterator[Fault]:
    if predates_database(context):
        yield Fault(
            "files", "The workspace's files are older than the database, which lacks them.", _ANOTHER_DATABASE
        )
    else:
        for name in forgotten(context):
            yield Fault(name, "It is newer than the database, which lacks it.", _ANOTHER_DATABASE)


def counts(contexts: Sequence[Context]) -> dict[str, int]:
    found = dict.fromkeys(("dataset_versions", "model_versions", "votes", "listed_versions", "slots"), 0)
    for context in contexts:
        queries = (
            context.select(DatasetVersion),
            context.select(Training).where(Training.model_version > 0),
            context.select(Handout).filter_by(state=HandoutState.ANSWERED),
            context.select(ListedVersion),
            context.select(Grant).filter_by(ended_at=None),
        )
        with context.reading() as session:
            for name, query in zip(found, queries, strict=True):
                counting = query.with_only_columns(func.count(), maintain_column_froms=True)
                found[name] += session.scalar(counting) or 0
    return found


def _damage(file: Path) -> str | None:
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", 30, uri=True)) as connection:
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        verdict = str(error)
    return None if verdict == "ok" else " ".join(verdict.split())
