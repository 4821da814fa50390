"""A version's statistics and first rows, and the difference between two. Each is worked out once."""

from pathlib import Path

from noria_components.tables.summaries import Difference, Preview
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.files import write_atomically
from noria_pipelines.apart import apart
from noria_pipelines.datasets import files
from noria_pipelines.datasets.lookup import get_version, notes_folder
from noria_pipelines.datasets.records import Holds
from noria_pipelines.datasets.versions import load_content, preview_file


@needs(Permission.READ)
def read_preview(context: Context, name: str, number: int | None = None) -> Preview:
    version = get_version(context, name, number)
    if not (file := preview_file(context, version)).exists():
        _write_preview(context, name, version.number, file)
    return Preview.model_validate_json(file.read_bytes()).masked(version.dataset.sensitive)


@needs(Permission.READ)
def read_difference(context: Context, name: str, before: int, after: int) -> Difference:
    dataset = get_version(context, name, before).dataset
    get_version(context, name, after)
    if not (file := notes_folder(context, dataset) / f"difference-v{before}-v{after}.json").exists():
        _write_difference(context, name, before, after, file)
    return Difference.model_validate_json(file.read_bytes()).masked(dataset.sensitive)


@apart
def _write_preview(context: Context, name: str, number: int, file: Path) -> None:
    version = get_version(context, name, number)
    if version.dataset.holds == Holds.FILES:
        preview = files.preview_of(files.index_of(context, version))
    else:
        from noria_components.tables.profiling import preview_of

        preview = preview_of(load_content(context, version).table)
    write_atomically(file, preview.model_dump_json())


@apart
def _write_difference(context: Context, name: str, before: int, after: int, file: Path) -> None:
    old, new = get_version(context, name, before), get_version(context, name, after)
    if new.dataset.holds == Holds.FILES:
        difference = files.difference_of(files.index_of(context, old), files.index_of(context, new))
    else:
        from noria_components.tables.profiling import difference_of

        tables = load_content(context, old).table, load_content(context, new).table
        difference = difference_of(*tables, new.dataset.goal["target"])
    write_atomically(file, difference.model_dump_json())
