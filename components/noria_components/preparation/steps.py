"""What each kind of step does, in SQL."""

from collections.abc import Sequence

from noria_components.preparation.engine import literal, name
from noria_components.preparation.plan import Deduplicate, Fill, Join, Normalise
from noria_components.preparation.rows import Rows, cast, require_distinct
from noria_components.preparation.statistics import Statistics
from noria_components.tables.wording import listed, quoted
from noria_core.errors import Refusal, TooLarge

# A join by a column that many rows share could fill any disk.
MOST_JOINED_ROWS = 1_000_000_000


def join(rows: Rows, other: Rows, step: Join) -> Rows:
    keys = step.to or step.by
    ours, theirs = rows.named(step.by), other.named(keys, quoted(step.source))
    added = {step.prefix + one: one for one in other.columns if one not in keys}
    if both := [one for one in added if one in rows.columns]:
        raise Refusal(f'Both sides have {listed(both)}. Give the join a "prefix", or join by them too.')
    require_distinct([*rows.columns, *added])
    pairs = " AND ".join(f"a.{one} = b.{two}" for one, two in zip(ours, theirs, strict=True))
    if step.keep != "all":
        other = deduplicate(other, Deduplicate(by=keys, keep=step.keep))
    elif rows.count * other.count > MOST_JOINED_ROWS:
        tally = (
            f"SELECT {', '.join(theirs)}, count(*) AS {name(other.arrival[0])} FROM {other.sql} GROUP BY ALL"
        )
        (count,) = rows.first(
            f"SELECT sum(b.{name(other.arrival[0])}) FROM {rows.sql} a JOIN ({tally}) b ON {pairs}"
        )
        if (count or 0) > MOST_JOINED_ROWS:
            raise TooLarge(f'This gives {count:,} rows, and {MOST_JOINED_ROWS:,} is the limit. Add "keep".')
    # With one match at most, the rows' own order is enough.
    arrival = other.arrival if step.keep == "all" else ()
    cells = [*(f"b.{name(old)} AS {name(new)}" for new, old in added.items()), *map(name, arrival)]
    how = "LEFT JOIN" if step.unmatched == "keep" else "JOIN"
    query = f"SELECT {', '.join(['a.*', *cells])} FROM {rows.sql} a {how} {other.sql} b ON {pairs}"
    return rows.then(query, *arrival)


def deduplicate(rows: Rows, step: Deduplicate) -> Rows:
    """Rows that lack a part of the key are no copies of each other."""
    keys = rows.named(step.by or rows.columns)
    order = rows.ordering(step.order, backwards=step.keep == "last")
    keyless = "".join(f" OR {key} IS NULL" for key in keys if step.by)
    window = f"row_number() OVER (PARTITION BY {', '.join(keys)} ORDER BY {order})"
    return rows.then(f"FROM {rows.sql} QUALIFY {window} = 1{keyless}")


def fill(rows: Rows, step: Fill, statistics: Statistics) -> Rows:
    rows.named(step.columns)
    return rows.setting({one: _filled(rows, one, step, statistics) for one in dict.fromkeys(step.columns)})


def normalise(rows: Rows, step: Normalise, statistics: Statistics) -> Rows:
    rows.named(step.columns)
    values = {}
    for column in dict.fromkeys(step.columns):
        if step.using == "lower-case":
            statistics.note(column, step.using)
            values[column] = (
                rf"regexp_replace(lower(nfc_normalize({name(column)}::VARCHAR)), '\s+', ' ', 'g')"
            )
        else:
            shift, scale = map(float, statistics.of(rows, column, step.using))
            values[column] = f"({cast(column, 'DOUBLE')} - {shift:.17e}) / {scale or 1:.17e}"
    return rows.setting(values)


def drop(rows: Rows, columns: Sequence[str]) -> Rows:
    rows.named(columns)
    if not (kept := [one for one in rows.columns if one not in columns]):
        raise Refusal("No column would be left.")
    return rows.then(f"SELECT {', '.join(map(name, (*rows.arrival, *kept)))} FROM {rows.sql}")


def _filled(rows: Rows, column: str, step: Fill, statistics: Statistics) -> str:
    cell, kind = name(column), rows.columns[column]
    if step.using == "previous":
        groups = f"PARTITION BY {', '.join(rows.named(step.by))}" if step.by else ""
        return f"last_value({cell} IGNORE NULLS) OVER ({groups} ORDER BY {rows.ordering(step.order)})"
    if step.using in ("mean", "median"):
        cell, kind = cast(column, "DOUBLE"), "DOUBLE"
    value = statistics.of(rows, column, step.using)[0] if step.using else str(step.value)
    if rows.first(f"SELECT try_cast({literal(value)} AS {kind}) IS NULL")[0]:
        raise Refusal(f"{quoted(value)} does not fit the type of {quoted(column)}.")
    return f"coalesce({cell}, {literal(value)}::{kind})"
