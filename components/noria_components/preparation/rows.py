"""The rows between two steps. They lie in a Parquet file, so only one step's work is ever in memory."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from noria_components.preparation.engine import Engine, literal, literals, name
from noria_components.preparation.plan import Plan
from noria_components.tables import limits
from noria_components.tables.schema import ALWAYS_MISSING, PLACEHOLDER, ColumnType
from noria_components.tables.wording import listed, quoted, require_columns
from noria_core.errors import Refusal

_CASTS = {ColumnType.NUMBER: "DOUBLE", ColumnType.DATETIME: "TIMESTAMP"}


@dataclass(frozen=True)
class Rows:
    """`columns` gives each one's SQL type. The hidden columns in `arrival` put the rows in order."""

    engine: Engine
    file: Path
    arrival: tuple[str, ...]
    columns: Mapping[str, str]
    count: int

    @classmethod
    def read(cls, engine: Engine, parts: Sequence[Path], plan: Plan, scratch: Path) -> Self:
        """Cells are trimmed, and typed as the plan says."""
        files, names = _united(parts), columns_in(engine, parts)
        limits.require_shape("The table", 0, len(names))
        hidden = secrets.token_hex(8)
        missing = literals((*ALWAYS_MISSING, *map(str.strip, plan.na)))
        texts = (f"if(trim({one}) IN ({missing}), NULL, trim({one})) AS {one}" for one in map(name, names))
        cells = (
            f"{cast(one, _CASTS.get(plan.types.get(one, ColumnType.TEXT), 'VARCHAR'))} AS {name(one)}"
            for one in names
        )
        return cls(engine, scratch / hidden, (hidden,), {}, 0).then(
            f"SELECT {', '.join(cells)}, row_number() OVER () AS {name(hidden)} "
            f"FROM (SELECT {', '.join(texts)} FROM {files})"
        )

    @property
    def sql(self) -> str:
        return f"read_parquet({literal(self.file)}, hive_partitioning = false)"

    def then(self, query: str, *more_arrival: str) -> Self:
        """The result of `query`. These rows are deleted."""
        file = self.file.with_name(secrets.token_hex(8))
        ((count,),) = self.engine.execute(f"COPY ({query}) TO {literal(file)} (FORMAT parquet)").fetchall()
        self.file.unlink(missing_ok=True)
        rows = replace(self, file=file, arrival=(*self.arrival, *more_arrival), count=count)
        described = self.engine.execute(f"DESCRIBE FROM {rows.sql}").fetchall()
        return replace(rows, columns={one[0]: one[1] for one in described if one[0] not in rows.arrival})

    def setting(self, values: Mapping[str, str]) -> Self:
        """With each of these columns added or replaced, by its SQL."""
        cells = {one: name(one) for one in (*self.arrival, *self.columns)} | dict(values)
        require_distinct([one for one in cells if one not in self.arrival])
        items = ", ".join(f"{sql} AS {name(one)}" for one, sql in cells.items())
        return self.then(f"SELECT {items} FROM {self.sql}")

    def first(self, query: str) -> tuple[Any, ...]:
        return self.engine.execute(query).fetchone() or (None,)

    def named(self, columns: Iterable[str], table: str = "The table") -> list[str]:
        require_columns(table, list(self.columns), columns := list(columns), "Correct the name.")
        return list(map(name, columns))

    def ordering(self, column: str | None = None, *, backwards: bool = False) -> str:
        if column and self.named([column]) and self.columns[column] == "VARCHAR":
            raise Refusal(f'{quoted(column)} is text, where 10 comes before 9. Give its type under "types".')
        keys = map(name, filter(None, (column, *self.arrival)))
        return ", ".join(f"{key} {'DESC' if backwards else 'ASC'} NULLS LAST" for key in keys)


def columns_in(engine: Engine, parts: Sequence[Path]) -> list[str]:
    return [one[0] for one in engine.execute(f"DESCRIBE FROM {_united(parts)}").fetchall()]


def _united(parts: Sequence[Path]) -> str:
    return f"read_parquet([{literals(parts)}], union_by_name = true, hive_partitioning = false)"


def cast(column: str, kind: str) -> str:
    """DuckDB's own error would not name the column."""
    cell = name(column)
    if kind == "VARCHAR":
        return cell
    noun = "number" if kind == "DOUBLE" else "date"
    fault = f'" in column {quoted(column)} is not a {noun}. List it under "na", or derive the column'
    error = f"error('\"' || left({cell}::VARCHAR, 60) || {literal(fault)})"
    is_gap = f"{cell} IS NULL OR regexp_full_match({cell}::VARCHAR, {literal(PLACEHOLDER)})"
    otherwise = f"if({is_gap}, NULL, {error})"
    if kind == "DOUBLE":
        number = f"try_cast({cell} AS DOUBLE)"
        return f"if(isfinite({number}), {number}, {otherwise})"
    # A plain cast is much faster, but would drop an offset, which follows the time of day.
    plain = f"if(regexp_matches({cell}, ':.*[^0-9:.]'), NULL, try_cast({cell} AS TIMESTAMP))"
    compact = f"if(length({cell}) = 8, try_strptime({cell}, '%Y%m%d'), NULL)"
    return f"coalesce({plain}, try_cast({cell} AS TIMESTAMPTZ)::TIMESTAMP, {compact}, {otherwise})"


def require_distinct(columns: Sequence[str]) -> None:
    limits.require_shape("The table", 0, len(columns))
    seen: dict[str, str] = {}
    for column in columns:
        # As DuckDB compares them.
        if (first := seen.setdefault(column.encode().lower().decode(), column)) != column:
            raise Refusal(f"The columns {listed([first, column])} differ only in case, which SQL ignores.")
