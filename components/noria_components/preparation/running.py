"""Running a plan, one step after another."""

import re
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import duckdb

from noria_components.preparation import steps
from noria_components.preparation.engine import Engine, literal, locked_engine, name
from noria_components.preparation.expressions import Expressions
from noria_components.preparation.plan import MEMORY_MB, Count, Plan, Prepared, Statistic, Step
from noria_components.preparation.rows import Rows, columns_in
from noria_components.preparation.statistics import Statistics
from noria_components.tables.wording import printable, quoted, require_columns
from noria_core.errors import NoriaError, Refusal


@dataclass(frozen=True)
class Preparation:
    """`parts` has each source's files, in their order of arrival. If `discreet`, no message quotes a cell."""

    plan: Plan
    parts: Mapping[str, Sequence[Path]]
    frozen: Mapping[str, Statistic] = field(default_factory=dict)
    discreet: bool = False
    memory_mb: int = MEMORY_MB
    threads: int = 2
    on_count: Callable[[Count], None] = lambda count: None

    def run(self, out: Path, admit: Callable[[int, Collection[str]], None] | None = None) -> Prepared:
        """Write the rows to `out`, in their order of arrival, unless `admit` refuses their shape."""
        statistics, readable = Statistics(self.frozen), chain(*self.parts.values())
        with (
            tempfile.TemporaryDirectory(dir=out.parent.absolute(), prefix=".preparing.") as scratch,
            locked_engine(Path(scratch), readable, self.memory_mb, self.threads) as engine,
        ):
            expressions = Expressions(engine)
            _require_expressions(self.plan, expressions)
            with self._during("The types"):
                self._require_typed_columns(engine)
            with self._during(f"The source {quoted(self.plan.source)}"):
                rows = Rows.read(engine, self.parts[self.plan.source], self.plan, Path(scratch))
            self.on_count((counts := [Count(step="read", rows=rows.count)])[0])
            for number, step in enumerate(self.plan.steps, 1):
                # With no rows, there would be nothing to work a statistic out from.
                if rows.count:
                    rows = self._apply(rows, step, f"Step {number} ({step.kind})", statistics, expressions)
                    counts.append(Count(step=step.kind, rows=rows.count))
                    self.on_count(counts[-1])
            if admit and rows.count:
                admit(rows.count, rows.columns)
            with self._during("The result"):
                cells = ", ".join(map(name, rows.columns))
                (digest,) = rows.first(f"SELECT sum(hash({cells})) FROM {rows.sql}")
                query = f"SELECT {cells} FROM {rows.sql} ORDER BY {rows.ordering()}"
                engine.execute(f"COPY ({query}) TO {literal(draft := Path(scratch, 'out'))} (FORMAT parquet)")
            draft.replace(out)
        columns = tuple(rows.columns)
        return Prepared(
            counts=tuple(counts), columns=columns, digest=str(digest), statistics=statistics.frozen
        )

    def _require_typed_columns(self, engine: Engine) -> None:
        """A misspelt name would leave its column as text, without a word."""
        if self.plan.types:
            own = {source: columns_in(engine, parts) for source, parts in self.parts.items()}
            names = list(chain(*own.values()))
            for step in self.plan.steps:
                names += step.derive or ()
                names += [step.join.prefix + one for one in own[step.join.source]] if step.join else ()
            require_columns("The feed", list(dict.fromkeys(names)), self.plan.types, "Correct the name.")

    def _apply(self, rows: Rows, step: Step, place: str, figures: Statistics, sql: Expressions) -> Rows:
        for column, text in (step.derive or {}).items():
            with self._during(f"{place}, {quoted(column)}"):
                figures.note(column, text)
                rows = rows.setting({column: sql.checked(text)})
        with self._during(place):
            if step.join:
                other = Rows.read(rows.engine, self.parts[step.join.source], self.plan, rows.file.parent)
                return steps.join(rows, other, step.join)
            if step.deduplicate:
                return steps.deduplicate(rows, step.deduplicate)
            if step.fill:
                return steps.fill(rows, step.fill, figures)
            if step.normalise:
                return steps.normalise(rows, step.normalise, figures)
            if step.filter:
                return rows.then(f"FROM {rows.sql} WHERE {sql.checked(step.filter)}")
            return steps.drop(rows, step.drop) if step.drop else rows

    @contextmanager
    def _during(self, place: str) -> Iterator[None]:
        with _naming(place):
            try:
                yield
            except duckdb.OutOfMemoryException:
                raise Refusal(
                    f'{self.memory_mb:,} MB are too few, or the disk is full. Raise "memory_mb".'
                ) from None
            except duckdb.IOException as error:
                raise NoriaError(f"{place}: {error}") from None
            except duckdb.Error as error:
                raise Refusal(_cause(error, self.discreet)) from None


def check_expressions(plan: Plan) -> None:
    """Refuse SQL that no rows could mend. None of it is run."""
    if any(step.derive or step.filter for step in plan.steps):
        with tempfile.TemporaryDirectory() as scratch, locked_engine(Path(scratch), (), 400, 1) as engine:
            _require_expressions(plan, Expressions(engine))


def _require_expressions(plan: Plan, expressions: Expressions) -> None:
    for number, step in enumerate(plan.steps, 1):
        for column, sql in (step.derive or ({"": step.filter} if step.filter else {})).items():
            with _naming(f"Step {number} ({step.kind})" + (column and f", {quoted(column)}")):
                expressions.checked(sql)


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise type(refusal)(f"{place}: {refusal}") from None


def _cause(error: duckdb.Error, discreet: bool) -> str:
    """Its later lines show the whole query. An error that is met in binding it has seen no cell."""
    kind, _, cause = str(error).partition("\n")[0].partition(": ")
    if discreet and not isinstance(error, duckdb.BinderException | duckdb.CatalogException):
        column = re.search(r' in column ".*" is not a (number|date)\.', cause)
        return f"A cell{column[0]}" if column else f"{kind}. The cell is not shown, since some are sensitive."
    hint = ' A column is text unless "types" says otherwise.' if "VARCHAR" in cause else ""
    return f"{printable(cause[:400]).rstrip('.!')}.{hint}"
