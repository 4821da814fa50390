"""The model that a migration starts from: the source, imported and cut if that is asked for."""

from pathlib import Path

from noria_components.importing.records import Imported, ImportOptions
from noria_components.optimising.attempts import Fatal
from noria_components.optimising.data import Data
from noria_components.optimising.ledger import Ledger
from noria_components.optimising.records import MigrationSpec
from noria_components.runtime.manifest import ONE_FILE
from noria_components.tables.schema import Column
from noria_components.tables.wording import printable, require_columns
from noria_components.training.evaluation import rows_of
from noria_core.errors import Refusal
from noria_core.files import write_atomically


def imported_once(
    source: Path, out: Path, spec: MigrationSpec, data: Data | None, ledger: Ledger
) -> Imported:
    """The source's own answers are to the data's test rows."""
    assert spec.importing
    if (kept := out.with_suffix(".json")).exists():
        return Imported.model_validate_json(kept.read_bytes())
    ledger.doing = "import"
    try:
        with ledger.stopped(), ledger.attempts.making("import"):
            imported = _import(source, out, spec, spec.importing, data)
    except Fatal as fate:
        name = printable(source.name)
        raise Refusal(f"{name} cannot be imported. {fate} The file may be damaged, or too large.") from None
    write_atomically(kept, imported.model_dump_json())
    return imported


def cut_once(folder: Path, out: Path, spec: MigrationSpec, ledger: Ledger) -> None:
    from noria_components.inspecting.cutting import cut

    ledger.doing = "cut"
    if not out.exists():
        cut(folder, spec.cut, out)


def _import(
    source: Path, out: Path, spec: MigrationSpec, options: ImportOptions, data: Data | None
) -> Imported:
    from noria_components.importing.importing import import_model

    columns = _columns(data, options.target) if data else ()
    rows = rows_of(data.frame[[one.name for one in columns]].iloc[data.tests]) if data else []
    return import_model(
        source,
        options,
        out,
        rows=rows,
        columns=columns,
        environment=spec.environment,
        may_run_code=spec.may_run_code,
    )


def _columns(data: Data, target: str | None) -> tuple[Column, ...]:
    """All that a model might read."""
    if data.media:
        return ONE_FILE
    names = [column.name for column in data.table.columns]
    require_columns(data.table.name, names, filter(None, [target]), "Correct the name given to --target.")
    return tuple(column for column in data.table.columns if column.name != target)
