"""Small parts, packed together for feeds.

A stream lands a part each second, and DuckDB holds about 40 KB for each file that it reads. Parts never
change, so a pack that is full is written once.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from noria_core.context import Context
from noria_core.database.tables import Landing, Source
from noria_pipelines.sources.lookup import landings_of, part_file, parts_folder

_PARTS, _ROWS = 500, 20_000


def packed(context: Context, source: Source) -> tuple[int, list[Path]]:
    """How many parts have landed, and fewer files with the same rows in their order of arrival."""
    query = landings_of(context, source).where(Landing.rows > 0).order_by(Landing.number)
    with context.reading() as session:
        parts = session.execute(query.with_only_columns(Landing.number, Landing.rows)).all()
    with context.lock(f"packs.{source.id}"):
        return len(parts), [_file(context, source, numbers) for numbers in _groups(parts)]


def _groups(parts: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """A large part stands alone, and so does each of the last, which do not fill a pack yet."""
    group: list[int] = []
    total = 0
    for number, rows in parts:
        if group and (len(group) == _PARTS or total + rows > _ROWS):
            yield group
            group, total = [], 0
        group.append(number)
        total += rows
    yield from ([number] for number in group)


def _file(context: Context, source: Source, numbers: list[int]) -> Path:
    if len(numbers) == 1:
        return part_file(context, source, numbers[0])
    pack = parts_folder(context, source) / f"{numbers[0]:010}-{numbers[-1]:010}.parquet"
    if not pack.exists():
        _write([part_file(context, source, number) for number in numbers], pack)
    return pack


def _write(parts: list[Path], pack: Path) -> None:
    """Names that differ only in case become one, as they do where DuckDB reads the parts."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from noria_pipelines.sources.ledger import write_part

    spellings: dict[bytes, str] = {}
    tables = []
    for part in parts:
        with pq.ParquetFile(part) as parquet:
            table = parquet.read()
        names = [spellings.setdefault(name.encode().lower(), name) for name in table.column_names]
        tables.append(table.rename_columns(names) if len(set(names)) == len(names) else table)
    write_part([pa.concat_tables(tables, promote_options="default")], draft := pack.with_suffix(".draft"))
    draft.replace(pack)
