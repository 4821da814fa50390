"""The steps of a feed's DAG around its job. Each can run twice with one result."""

import hashlib
import json
import os
import shutil
from pathlib import Path

from noria_components.preparation.plan import MEMORY_MB, Prepared
from noria_components.tables.schema import ReadOptions
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion, Feed, FeedRun
from noria_core.database.tables.feeds import FeedRunState
from noria_core.errors import Refusal
from noria_core.files import staged_folder
from noria_core.jobs import queue
from noria_core.jobs.admission import usable_machines
from noria_core.jobs.records import JobRequest, JobState, Needs
from noria_pipelines.datasets import contracts, files, versions
from noria_pipelines.datasets.lookup import find_dataset, latest_version
from noria_pipelines.feeds import control, ledger, watching
from noria_pipelines.feeds.records import RESULT, SUMMARY, FeedDefinition, JobSpec, SourceRead
from noria_pipelines.sources import pulling
from noria_pipelines.sources.lookup import get_source
from noria_pipelines.sources.packs import packed

_COMMAND = ("python", "-m", "noria_pipelines.feeds.job")
_TIME_LIMIT_S = 6 * 3600
_SETTLED = (FeedRunState.STORED, FeedRunState.UNCHANGED)
# These change no row.
_CIRCUMSTANCES = {"cron", "timezone", "cpus", "memory_mb"}


def pull(context: Context, feed_id: int, dag_run_id: str) -> JobRequest | None:
    """Put what the sources have landed in the job's folder. With nothing new, there is no job."""
    feed = context.get(Feed, feed_id)
    run = ledger.find_run(context, feed_id, dag_run_id) or ledger.add_run(context, feed, dag_run_id)
    if run.state in _SETTLED:
        return None
    if (job := queue.latest_status(context, ledger.job_key(run))) and job.state is JobState.SUCCEEDED:
        # The scheduler would not do that job again, and the sources may have moved on since.
        control.drop_run(context, run)
        run = ledger.add_run(context, feed, dag_run_id)
    run = context.update(run, state=FeedRunState.RUNNING, definition=feed.definition, failure=None)
    _drop_old_runs(context, run)
    control.require_fitting(context, run)
    definition, draft = FeedDefinition(**run.definition), ledger.draft_of(context, run)
    run, parts = _pulled(context, run, definition)
    read, dataset = _digest(definition, parts), find_dataset(context, draft.code)
    if (dataset and read == feed.read) or not all(parts):
        ledger.end(context, run, FeedRunState.UNCHANGED)
        return None
    largest_mb = max(machine.memory_mb for machine in usable_machines(context))
    needs = Needs(cpus=definition.cpus, memory_mb=definition.memory_mb or min(MEMORY_MB, largest_mb))
    spec = JobSpec(
        definition=definition,
        frozen=ledger.frozen_of(context, run),
        discreet=bool((dataset or draft).sensitive),
        memory_mb=needs.memory_mb,
        read=read,
    )
    _stage(context, run, spec, parts)
    limits = {"needs": needs, "time_limit_s": _TIME_LIMIT_S, "built_in": True}
    return JobRequest(key=ledger.job_key(run), name=f"Feed {feed.code}", command=_COMMAND, **limits)


def store(context: Context, feed_id: int, dag_run_id: str) -> None:
    """Make the job's rows a version, unless they are those of the last run."""
    with context.lock(f"feed.{feed_id}"):
        feed, run = context.get(Feed, feed_id), ledger.find_run(context, feed_id, dag_run_id)
        if run and run.state in _SETTLED:
            return
        if run is None or not ((shard := ledger.shard_of(context, run)).outputs / SUMMARY).exists():
            raise Refusal("The rows of this run are gone. Run the feed again.")
        spec, draft = JobSpec(**shard.spec()), ledger.draft_of(context, run)
        prepared = Prepared.model_validate_json((shard.outputs / SUMMARY).read_bytes())
        run = context.update(run, counts=[count.model_dump() for count in prepared.counts])
        made, dataset = _digest(spec.definition, prepared.digest), find_dataset(context, draft.code)
        if prepared.rows and not (dataset and made == feed.made):
            control.require_fitting(context, run)
            ledger.freeze(context, run, prepared.statistics)
            run = _store(context, run, dataset or draft, shard.outputs / RESULT)
        context.update(feed, read=spec.read, made=made)
        ledger.end(context, run, FeedRunState.STORED if run.version else FeedRunState.UNCHANGED)
    print(f"{draft.code}, version {run.version.number}" if run.version else "No row has changed.")


def _pulled(context: Context, run: FeedRun, definition: FeedDefinition) -> tuple[FeedRun, list[list[Path]]]:
    notes: list[str] = []
    read, parts = [], []
    for source in (get_source(context, name) for name in definition.sources):
        notes += pulling.pull(context, source).problems[:10]
        count, found = packed(context, source)
        parts.append(found)
        read.append(SourceRead(code=source.code, kind=source.kind, parts=count).model_dump())
        notes += [] if found else [f'The source "{source.code}" has no records yet.']
    return context.update(run, sources=read, notes=notes), parts


def _stage(context: Context, run: FeedRun, spec: JobSpec, parts: list[list[Path]]) -> None:
    shard = ledger.shard_of(context, run)
    shutil.rmtree(shard.outputs, ignore_errors=True)
    with staged_folder(shard.inputs) as inputs:
        for number, of_source in enumerate(parts):
            (folder := inputs / str(number)).mkdir()
            for at, part in enumerate(of_source):
                os.link(part, folder / f"{at:010}.parquet")
    shard.create(spec.model_dump(mode="json"))


def _store(context: Context, run: FeedRun, dataset: Dataset, result: Path) -> FeedRun:
    with versions.scratch(context) as folder:
        os.link(result, file := folder / f"{run.code}.parquet")
        if dataset.holds == "files":
            version = files.ingest_files(context, dataset, file, append=False)
        else:
            version = _store_table(context, run, dataset, file)
    # It may be from an earlier try of this run.
    is_new = version.created_at >= run.created_at and version.source == file.name
    if not is_new or watching.run_behind(context, version):
        return run
    run = context.update(run, version_id=version.id)
    if dataset.holds == "table" and not contracts.check_version(context, version).passed:
        return context.update(
            run, notes=[*run.notes, "The version breaks the contract. Its report says how."]
        )
    return run


def _store_table(context: Context, run: FeedRun, dataset: Dataset, file: Path) -> DatasetVersion:
    # Late, so that a file of any size is stored without pandas.
    import pyarrow.parquet as pq

    from noria_pipelines.datasets.ingestion import ingest_table
    from noria_pipelines.datasets.merging import merge_table, note_given
    from noria_pipelines.runs.admission import admit_to_storage

    definition, ids = FeedDefinition(**run.definition), ledger.memory_folder(context, run) / "items.txt"
    names = pq.read_schema(file).names
    options = ReadOptions(types={name: kind for name, kind in definition.types.items() if name in names})
    if dataset.id and latest_version(context, dataset):
        return merge_table(context, dataset.code, file, options, ids)
    version = ingest_table(context, dataset, file, options, definition.goal(), admit_to_storage)
    note_given(ids, versions.load_content(context, version).items["item"])
    return version


def _drop_old_runs(context: Context, run: FeedRun) -> None:
    """Those that stored a version stay."""
    idle = ledger.runs_of(context, run.feed_id or 0).filter_by(version_id=None).where(FeedRun.id < run.id)
    for old in context.all(idle.offset(watching.SHOWN_RUNS)):
        control.drop_run(context, old)


def _digest(definition: FeedDefinition, rows: object) -> str:
    facts = [definition.model_dump(exclude=_CIRCUMSTANCES), rows]
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()
