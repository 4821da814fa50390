"""The rows or entries in a table, a file, a folder or an archive, for fields that may take files."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from noria_components.archives import is_archive, unpack
from noria_components.capabilities.forms import FormField, read_typed
from noria_components.tables.schema import ReadOptions
from noria_components.tables.sources import is_litter
from noria_components.tables.wording import printable, quoted, require_columns
from noria_core.errors import Refusal, TooLarge

_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".parquet")
_JSON = (".json", ".jsonl", ".ndjson")
_TEXTS = (".txt", ".md")
MOST_TEXT_BYTES = 256 << 20
MOST_FILE_BYTES = 10**9


class Found(NamedTuple):
    place: str
    """A file's name, or a table's line."""
    cells: dict[str, Any]
    """As they were written. A file is its path as text, which was found below the source."""
    problem: str | None = None

    def read(self, fields: Sequence[FormField], most_bytes: int = MOST_FILE_BYTES) -> dict[str, Any]:
        """The values of the fields. A file is its `Path`."""
        if self.problem:
            raise Refusal(self.problem)
        cells = {one.name: self.cells.get(one.name) for one in fields}
        files = {one.name: Path(file) for one in fields if one.medium and (file := cells[one.name])}
        if sum(file.stat().st_size for file in files.values()) > most_bytes:
            raise TooLarge(f"It is over the limit of {most_bytes / 1e6:,.0f} MB.")
        return read_typed(fields, cells | files)


class Finder:
    """`folder_field` takes the name of the folder in which a file lies. `given` fields need no column."""

    def __init__(
        self,
        fields: Sequence[FormField],
        options: ReadOptions,
        folder_field: str | None = None,
        given: Sequence[str] = (),
        reader: str | None = None,
    ) -> None:
        self._fields, self._options, self._folder_field = fields, options, folder_field
        self._reader = reader
        self._needed = [one.name for one in fields if one.required and one.name not in given]
        self._files = [one.name for one in fields if one.shape == "file"]
        texts = [one.name for one in fields if one.shape == "text" and one.name != folder_field]
        self._text = "text" if "text" in texts else next(iter(texts), None)

    def rows_in(self, source: Path, scratch: Path, most_bytes: int) -> list[Found]:
        """An archive is unpacked into `scratch`."""
        name = printable(source.name)
        if is_archive(source):
            unpack(source, unpacked := scratch / "unpacked", most_bytes)
            inside = list(unpacked.iterdir())
            source = inside[0] if len(inside) == 1 else unpacked
        rows = list(self._in_folder(source) if source.is_dir() else self._in_file(source))
        if not rows:
            raise Refusal(f"{name} holds nothing to read.")
        return rows

    def _in_file(self, file: Path) -> Iterator[Found]:
        if (own := self._in_own_format(file)) is not None:
            yield from own
        elif _is_table(file):
            yield from self._in_table(file)
        elif file.suffix.lower() == ".txt" and self._text:
            for number, line in enumerate(self._decoded(file).splitlines(), 1):
                if line.strip():
                    yield Found(f"{printable(file.name)}, line {number}", {self._text: line.strip()})
        else:
            yield self._of_file(file, file.parent)

    def _in_folder(self, folder: Path) -> Iterator[Found]:
        """Where the fields take files, its tables say what the other files are."""
        files = [
            file
            for file in sorted(folder.rglob("*"))
            if file.is_file()
            and not file.is_symlink()
            and not any(map(_is_litter, file.relative_to(folder).parts))
        ]
        has_tables = any(map(_is_table, files))
        for file in files:
            if (own := self._in_own_format(file)) is not None:
                yield from own
            elif _is_table(file):
                yield from self._in_table(file)
            elif not (has_tables and self._files):
                yield self._of_file(file, folder)

    def _in_own_format(self, file: Path) -> list[Found] | None:
        name = printable(file.name)
        try:
            found = resolve_name(self._reader)(file, self._options) if self._reader else None
        except ModuleNotFoundError as error:
            if _is_table(file):
                return None
            raise Refusal(
                f"Reading {name} needs the package {error.name}. Install it, or send a table."
            ) from None
        return found and [Found(f"{name}, row {number}", cells) for number, cells in enumerate(found, 1)]

    def _of_file(self, file: Path, root: Path) -> Found:
        place, cells = printable(str(file.relative_to(root))), {}
        if any(one.name == "name" and one.shape == "text" for one in self._fields):
            cells["name"] = place
        if self._folder_field:
            cells[self._folder_field] = printable(file.stem if file.parent == root else file.parent.name)
        if file.suffix.lower() in _TEXTS and self._text:
            try:
                return Found(place, cells | {self._text: self._decoded(file)})
            except Refusal as refusal:
                return Found(place, {}, str(refusal))
        if not self._files:
            return Found(place, {}, "It is no table and no text.")
        return Found(place, cells | {self._files[0]: str(file)})

    def _in_table(self, table: Path) -> Iterator[Found]:
        for place, cells in self._objects(table) if table.suffix.lower() in _JSON else self._lines(table):
            if not isinstance(cells, dict):
                yield Found(place, {}, "It must map the names of fields to values.")
                continue
            try:
                named = [one.name for one in self._fields if one.medium and cells.get(one.name)]
                yield Found(place, cells | {name: _beside(table, cells[name]) for name in named})
            except Refusal as refusal:
                yield Found(place, {}, str(refusal))

    def _lines(self, table: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
        from noria_components.tables.reading import read_cells

        text = read_cells(table, self._options)
        names = [column.name for column in text.columns]
        require_columns(text.name, names, self._needed, "Name the columns in its first line.")
        columns = [column.spread(column.values).fillna("").tolist() for column in text.columns]
        for at, cells in enumerate(zip(*columns, strict=True)):
            yield text.place_of(at), dict(zip(names, cells, strict=True))

    def _objects(self, file: Path) -> Iterator[tuple[str, Any]]:
        name, text = printable(file.name), self._decoded(file)
        if file.suffix.lower() == ".json":
            whole = _parsed(text, name)
            for number, cells in enumerate(whole if isinstance(whole, list) else [whole], 1):
                yield f"{name}, row {number}", cells
            return
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield (place := f"{name}, line {number}"), _parsed(line, place)

    def _decoded(self, file: Path) -> str:
        name, encoding = printable(file.name), self._options.encoding or "utf-8"
        if file.stat().st_size > MOST_TEXT_BYTES:
            raise TooLarge(f"{name} is over the limit of {MOST_TEXT_BYTES >> 20} MiB. Divide it.")
        try:
            return file.read_text(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError):
            raise Refusal(f"{name} is not text in {encoding}. Name its encoding with --encoding.") from None


def _is_table(file: Path) -> bool:
    return file.name.lower().removesuffix(".gz").endswith(_TABLES) or file.suffix.lower() in _JSON


def _is_litter(name: str) -> bool:
    """A camera may begin a photo's name with an underscore."""
    return name.lower() == "__macosx" or (is_litter(name) and not name.startswith("_"))


def _beside(table: Path, cell: object) -> str:
    """A cell is the user's text, so it leads nowhere but into the table's own folder."""
    root = table.parent.resolve()
    try:
        if (file := (root / str(cell).replace("\\", "/")).resolve()).is_relative_to(root) and file.is_file():
            return str(file)
    except (OSError, ValueError):
        pass
    raise Refusal(f"There is no file {quoted(str(cell))} beside the table. Send both in one folder or zip.")


def _parsed(text: str, place: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{place} is not JSON: {error}.") from None
