"""Who is acting, and in which workspace. Every use case takes one of these."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from filelock import FileLock
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from noria_core.accounts.permissions import Permission
from noria_core.database.base import Owned
from noria_core.database.connection import engine_for
from noria_core.database.tables import AuditEntry
from noria_core.errors import Forbidden, NotFound
from noria_core.names import DEFAULT_WORKSPACE
from noria_core.records import MAX_ID
from noria_core.settings import Settings

Row = TypeVar("Row", bound=Owned)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@contextmanager
def transaction(settings: Settings, *, writing: bool = True) -> Iterator[Session]:
    """Commit when the block ends. Rows stay readable afterwards."""
    with Session(engine_for(settings, writing=writing), expire_on_commit=False) as session, session.begin():
        yield session


@dataclass(frozen=True)
class Context:
    """A request gets its context from `Identity.enter`. One made directly is trusted, as a DAG's step is."""

    settings: Settings
    actor: str
    workspace: str = DEFAULT_WORKSPACE
    permissions: frozenset[Permission] = frozenset(Permission)

    def may(self, permission: Permission) -> bool:
        return permission in self.permissions

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise Forbidden(f'Your role in this workspace lacks the permission "{permission}".')

    def audit(self, action: str, subject: str, **details: object) -> None:
        with self.writing() as session:
            session.add(self.audit_entry(action, subject, **details))

    def audit_entry(self, action: str, subject: str, **details: object) -> AuditEntry:
        return AuditEntry(
            workspace=self.workspace, actor=self.actor, action=action, subject=subject, details=details
        )

    @property
    def folder(self) -> Path:
        return self.settings.paths.workspace(self.workspace)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with transaction(self.settings) as session:
            yield session

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with transaction(self.settings, writing=False) as session:
            yield session

    def select(self, table: type[Row]) -> Select[Row]:
        """A query that cannot see another workspace's rows."""
        return select(table).where(table.workspace == self.workspace)

    def first(self, query: Select[Row]) -> Row | None:
        with self.reading() as session:
            return session.scalars(query.limit(1)).first()

    def all(self, query: Select[Row]) -> list[Row]:
        with self.reading() as session:
            return list(session.scalars(query))

    def get(self, table: type[Row], row_id: int) -> Row:
        row = self.first(self.select(table).where(table.id == row_id)) if 0 < row_id <= MAX_ID else None
        if row is None:
            raise NotFound(f"There is no {table.__name__} {row_id} in this workspace.")
        return row

    def add(self, row: Row) -> Row:
        row.workspace = self.workspace
        with self.writing() as session:
            session.add(row)
        return self.get(type(row), row.id)

    def update(self, row: Row, **values: object) -> Row:
        """Change only the named columns, and return the row as it now stands."""
        with self.writing() as session:
            stored = session.get_one(type(row), row.id)
            for name, value in values.items():
                setattr(stored, name, value)
        return self.get(type(row), row.id)

    def lock(self, name: str) -> FileLock:
        """Serialise work that spans the database and another tool."""
        return FileLock(self.settings.paths.run / "locks" / f"{self.workspace}.{name}.lock")


UseCase = Callable[Concatenate[Context, Arguments], Result]


def needs(permission: Permission) -> Callable[[UseCase[Arguments, Result]], UseCase[Arguments, Result]]:
    """Refuse the use case, before it looks at anything, to an actor without this permission."""

    def guard(use_case: UseCase[Arguments, Result]) -> UseCase[Arguments, Result]:
        @wraps(use_case)
        def guarded(context: Context, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            context.require(permission)
            return use_case(context, *args, **kwargs)

        return guarded

    return guard
