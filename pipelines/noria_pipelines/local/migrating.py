"""`noria models import` and `optimise` with `--out`: the DAG's job, with no services."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from noria_components.importing.finding import files_in
from noria_components.importing.identifying import identify, name_of
from noria_components.importing.records import ImportOptions
from noria_components.labels.media import holds_media
from noria_components.labels.media_table import MEDIA_FOLDER
from noria_components.optimising.records import (
    MIGRATION_FILE,
    MIGRATION_MODULE,
    SOURCE_FOLDER,
    TRAINED_ITEMS,
    USUAL_BUDGET_S,
    MigrationProgress,
    MigrationReport,
    MigrationSpec,
    OptimiseOptions,
)
from noria_components.runtime import Manifest
from noria_components.runtime.model import read_folder
from noria_components.signatures import CUSTOM
from noria_components.tables.items import key_columns, split_names
from noria_components.tables.reading import read_cells
from noria_components.tables.roles import settle_goal
from noria_components.tables.schema import Column
from noria_components.tables.splits import split_table
from noria_components.training.records import TrainingSpec
from noria_core.environments.records import Environment
from noria_core.errors import Conflict, Refusal
from noria_core.files import write_atomically
from noria_pipelines.datasets.content import Content
from noria_pipelines.local.jobs import REPORT_FOLDER, deliver, job_beside, require_replaceable, run_job
from noria_pipelines.local.reading import LocalData, opened
from noria_pipelines.runs.records import RunRequest

OnProgress = Callable[[MigrationProgress], None]
_AS_FOUND = RunRequest()


@dataclass(frozen=True)
class _Rows:
    """The user's data, and how it is to be read."""

    data: Path | None
    test: Path | None
    reading: RunRequest
    known: Sequence[Column] = ()
    learned: Sequence[str] = ()


def import_locally(
    source: Path,
    out: Path,
    options: ImportOptions,
    *,
    data: Path | None = None,
    test: Path | None = None,
    reading: RunRequest = _AS_FOUND,
    cut: Sequence[str] = (),
    optimising: OptimiseOptions | None = None,
    environment: Environment | None = None,
    may_run_code: bool = False,
    budget_s: float = USUAL_BUDGET_S,
    on_progress: OnProgress = lambda progress: None,
) -> MigrationReport:
    """Write a model folder to `out`, whole or not at all. After an interruption, the same call resumes."""
    if identify(source, options.format).runs_code and not may_run_code:
        raise Refusal(
            f"{name_of(source)} can execute code when it is loaded. If you trust it, pass --allow-code: "
            "it then runs in a sandbox."
        )
    spec = MigrationSpec(
        source=source.resolve().name,
        importing=options.model_copy(update={"target": options.target or reading.target}),
        may_run_code=may_run_code,
        environment=environment,
        cut=tuple(cut),
        optimising=optimising,
        budget_s=budget_s,
    )
    reading = reading.model_copy(update={"target": options.target or reading.target, "kind": options.kind})
    return _migrate(source, out, spec, _Rows(data, test, reading), on_progress)


def optimise_locally(
    folder: Path,
    out: Path,
    options: OptimiseOptions,
    *,
    data: Path | None = None,
    test: Path | None = None,
    reading: RunRequest = _AS_FOUND,
    budget_s: float = USUAL_BUDGET_S,
    on_progress: OnProgress = lambda progress: None,
) -> MigrationReport:
    """As `import_locally`. The model says how its data is read, unless `reading` does."""
    manifest, _ = read_folder(folder)
    own = {"target": _own_target(manifest, data, reading)}
    own |= manifest.head.model_dump(include={"time", "series"}) if manifest.head else {}
    settled = {name: getattr(reading, name) or value for name, value in own.items()}
    reading = reading.model_copy(update=settled | {"kind": manifest.kind, "na": (*manifest.na, *reading.na)})
    roles = reading.model_dump(include={"target", "kind", "time", "series"})
    training = TrainingSpec(**roles, inputs=tuple(one.name for one in manifest.inputs), budget_s=budget_s)
    spec = MigrationSpec(source="model", optimising=options, training=training, budget_s=budget_s)
    listed = folder / REPORT_FOLDER / TRAINED_ITEMS
    learned = listed.read_text(encoding="utf-8").split() if listed.exists() else []
    return _migrate(folder, out, spec, _Rows(data, test, reading, manifest.inputs, learned), on_progress)


def _own_target(manifest: Manifest, data: Path | None, reading: RunRequest) -> str | None:
    """Rows without labels will do too. That of a model for files names no column of their label file."""
    if manifest.takes or not data or holds_media(data):
        return None
    names = [column.name for column in read_cells(data, reading.read_options()).columns]
    return manifest.target if manifest.target in names else None


def _migrate(
    source: Path, out: Path, spec: MigrationSpec, rows: _Rows, on_progress: OnProgress
) -> MigrationReport:
    require_replaceable(out := out.resolve())
    if kept := [one for one in (source, rows.data, rows.test) if one and one.resolve().is_relative_to(out)]:
        raise Conflict(f"--out is replaced as a whole, and {kept[0]} would be lost. Choose another --out.")
    files = [
        (str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files_in(source.absolute())
    ]
    with _read(rows) as found:
        digest = found and (found[1].digest(), found[1].items["split"].eq("test").sum())
        with job_beside(out, "models", "migration", f"{files} {digest} {spec.model_dump_json()}") as shard:
            shard.create(spec.model_dump(mode="json"))
            if not (link := shard.inputs / SOURCE_FOLDER / spec.source).is_symlink():
                link.parent.mkdir(exist_ok=True)
                link.symlink_to(source.absolute())
            write_atomically(shard.inputs / TRAINED_ITEMS, "\n".join(rows.learned))
            if found:
                found[1].save(shard.inputs)
                found[0].link_files(shard.inputs / MEDIA_FOLDER)
            run_job(shard, MIGRATION_MODULE, "The job", lambda told: on_progress(MigrationProgress(**told)))
            deliver(shard, out)
    return MigrationReport.model_validate_json((out / REPORT_FOLDER / MIGRATION_FILE).read_bytes())


@contextmanager
def _read(rows: _Rows) -> Iterator[tuple[LocalData, Content] | None]:
    if rows.data is None:
        if rows.test:
            raise Refusal("--test goes with --data.")
        yield None
        return
    goal = rows.reading.goal()
    goal = goal.model_copy(update={"kind": None}) if goal.kind == CUSTOM else goal
    with opened(rows.data, rows.reading.read_options(), goal, rows.known, rows.test) as read:
        table, items = read.table, read.items
        if items is None:
            goal = settle_goal(table, read.goal)
            table, items = split_table(table, goal, key_columns(table, goal), tested=read.tested)
        yield read, Content(table, items if read.tested else _as_in_training(items, rows.learned))


def _as_in_training(items: pd.DataFrame, learned: Sequence[str]) -> pd.DataFrame:
    """The source's own split, whichever options gave it: what it has not learned from is to test on."""
    is_learned = items["item"].isin(learned).to_numpy()
    return items.assign(split=split_names(~is_learned)) if is_learned.mean() > 0.5 else items
