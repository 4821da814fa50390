"""Lists, a page at a time."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from pydantic import Field
from sqlalchemy import ColumnElement, Select, SQLColumnExpression, func, literal, select, true
from sqlalchemy.orm import Session

from noria_core.records import Input, Record

MAX_PAGE_SIZE = 200
Item = TypeVar("Item")


class Page(Record, Generic[Item]):
    items: list[Item]
    total: int
    page: int
    page_size: int


class Paging(Input):
    page: int = Field(1, ge=1, le=1_000_000)
    page_size: int = Field(25, ge=1, le=MAX_PAGE_SIZE)

    def of(self, session: Session, query: Select[*tuple[Any, ...]], view: Callable[..., Item]) -> Page[Item]:
        """One page of an ordered query. `view` gets the columns of each row."""
        total = session.scalar(select(func.count()).select_from(query.order_by(None).subquery()))
        rows = session.execute(query.limit(self.page_size).offset((self.page - 1) * self.page_size))
        items = [view(*row) for row in rows.all()]
        return Page(items=items, total=total or 0, page=self.page, page_size=self.page_size)

    def among(self, items: Sequence[Item]) -> Page[Item]:
        shown = list(items[(self.page - 1) * self.page_size :][: self.page_size])
        return Page(items=shown, total=len(items), page=self.page, page_size=self.page_size)


class Search(Paging):
    q: str = Field("", max_length=200, description="Text to look for, in any case.")

    def within(self, *columns: SQLColumnExpression[Any]) -> ColumnElement[bool]:
        text = self.q.strip()
        # Joined, because SQLite calls back into Python for each text that it puts in lower case.
        joined: ColumnElement[str] = literal("")
        for column in columns:
            joined = joined + "\n" + func.coalesce(column, "")
        return joined.icontains(text, autoescape=True) if text else true()
