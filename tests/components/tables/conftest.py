import pytest

from noria_components.tables.reading import read_table
from noria_components.tables.schema import Column, Goal, ReadOptions


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under `name`, and read it back with the given options."""

    def read(content, name="data.csv", *, target=None, kind=None, drop=(), known=None, **options):
        file = tmp_path / name
        if content is not None:
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        columns = [Column(name=name, type=kind) for name, kind in (known or {}).items()]
        return read_table(file, ReadOptions(**options), Goal(target=target, kind=kind, drop=drop), columns)

    return read


@pytest.fixture
def column(read):
    """Read cells as the column "x" of a tab-separated file, and return its type and values."""

    def column(cells, name="x", **options):
        text = f"{name}\tother\n" + "".join(f"{cell}\tk{at}\n" for at, cell in enumerate(cells))
        table = read(text, **options)
        values = table.frame[name]
        return table.columns[0].type, values.astype(object).where(values.notna(), None).tolist()

    return column
