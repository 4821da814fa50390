"""Finding a source, its secret and its parts."""

from pathlib import Path

from filelock import FileLock
from sqlalchemy import ColumnElement, Select

from noria_core.context import Context
from noria_core.database.tables import Landing, Relay, Source
from noria_core.errors import Conflict, NotFound
from noria_core.names import code_of
from noria_pipelines.sources.records import Spec


def get_source(context: Context, name: str) -> Source:
    if source := context.first(context.select(Source).filter_by(code=code_of(name))):
        return source
    raise NotFound(f'There is no source "{name}" in this workspace.')


def require_no_relays(context: Context, code: str, using: ColumnElement[bool]) -> None:
    if context.first(context.select(Relay).where(using)):
        raise Conflict(f'A relay uses "{code}". Delete that first.')


def spec_of(source: Source) -> Spec:
    return Spec(**source.spec)


def source_lock(context: Context, source: Source) -> FileLock:
    """Held by whatever lands records, or changes the source."""
    return context.lock(f"source.{source.id}")


def parts_folder(context: Context, source: Source) -> Path:
    return context.folder / "sources" / str(source.id)


def secret_file(context: Context, source: Source) -> Path:
    """Not in the database, and not beside the parts, which users' SQL reads."""
    return context.folder / "source-secrets" / str(source.id)


def secret_of(context: Context, source: Source) -> str:
    file = secret_file(context, source)
    return file.read_text(encoding="utf-8") if file.exists() else ""


def landings_of(context: Context, source: Source) -> Select[Landing]:
    return context.select(Landing).filter_by(source_id=source.id)


def part_file(context: Context, source: Source, number: int) -> Path:
    """All its cells are text or null. Parts may differ in their columns."""
    return parts_folder(context, source) / f"{number:010}.parquet"
