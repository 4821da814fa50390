"""The first step of `optimise_model`: the job's folder, and what it asks the scheduler for."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from noria_components.labels.media_table import MD5, MEDIA_FOLDER
from noria_components.optimising.records import MIGRATION_MODULE, SOURCE_FOLDER, TRAINED_ITEMS, MigrationSpec
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.errors import Refusal
from noria_core.files import sha256_of, staged_folder, write_atomically
from noria_core.jobs.records import JobRequest
from noria_core.states import Made
from noria_pipelines.capabilities.preparing import prepare_installation
from noria_pipelines.datasets import media, uploads
from noria_pipelines.datasets.lookup import version_by_id
from noria_pipelines.datasets.records import Holds
from noria_pipelines.environments.catalogue import environment_named
from noria_pipelines.migrating.admission import admit, vetted
from noria_pipelines.migrating.records import ImportRequest, OptimiseRequest, request_in, stored_request
from noria_pipelines.runs import ledger
from noria_pipelines.runs.outputs import outputs_of, training_spec
from noria_pipelines.runs.sizing import NETWORK_MB, training_request
from noria_pipelines.runs.train import training_content

# The source and a candidate are both in memory, each also as a graph that is being rewritten.
_COPIES = 6


def prepare(context: Context, dag_run_id: str, params: Mapping[str, Any]) -> JobRequest:
    if (known := ledger.find(context, dag_run_id)) and known.made is Made.INSTALLED:
        return prepare_installation(context, known)
    training = _training_of(context, dag_run_id, params)
    request, shard = stored_request(training.made, training.request), ledger.job_shard(context, training)
    if training.model_version is None:
        if isinstance(request, ImportRequest):
            spec = _lay_out_file(context, training, request, shard.inputs)
        else:
            spec = _lay_out_version(context, training, request, shard.inputs)
        shard.create(spec.model_dump(mode="json"))
        if request.dataset_version:
            _lay_out_data(context, training, request.dataset_version, shard.inputs)
    held = [*_files_in(shard.inputs / SOURCE_FOLDER), *shard.inputs.glob("*.parquet")]
    memory_mb = NETWORK_MB + (_COPIES * sum(file.stat().st_size for file in held) >> 20)
    imports = training.made is Made.IMPORTED
    job = training_request(context, ledger.request_of(training), lambda cpus: memory_mb, uses_gpu=not imports)
    return job.model_copy(
        update={
            "key": ledger.job_key(training),
            "name": f"{'Import' if imports else 'Optimisation'} {training.id}: {request.name}",
            "command": ("python", "-m", MIGRATION_MODULE),
        }
    )


def _training_of(context: Context, dag_run_id: str, params: Mapping[str, Any]) -> Training:
    """A run from Airflow's form gets its row before it is admitted, so that a refusal shows on it."""
    if (training := ledger.find(context, dag_run_id)) is None:
        request = request_in(params)
        training = ledger.add(context, dag_run_id, request, made=request.MADE)
        ledger.mark_running(context, training)
        context.audit("training.started", dag_run_id, training=training.id)
    if training.made not in (Made.IMPORTED, Made.OPTIMISED):
        raise Refusal(f'A training has the run id "{dag_run_id}" already. Choose another.')
    if training.source is None:
        return context.update(training, **admit(context, stored_request(training.made, training.request)))
    return training


def _lay_out_file(
    context: Context, training: Training, request: ImportRequest, inputs: Path
) -> MigrationSpec:
    """It is identified again once it has left the upload, where it could still be replaced."""
    known = dict(training.source or {})
    if not (source := inputs / SOURCE_FOLDER / known["file"]).exists():
        source.parent.mkdir(parents=True, exist_ok=True)
        uploads.entry_of(context, str(request.upload)).rename(source)
    uploads.discard(context, request.upload)
    identity = vetted(context, source, request, training.ingested)
    context.update(training, source=known | dict(identity) | {"sha256": _digest(source)})
    goal = training.goal or {}
    # Where nothing declares what a network reads, a dataset of files tells.
    tells = training.ingested and training.ingested.dataset.holds == Holds.MEDIA and not request.signature
    kind = request.kind or (goal.get("kind") if tells else None)
    given = {"target": request.target or goal.get("target"), "kind": kind}
    environment = environment_named(context, request.environment) if request.environment else None
    return MigrationSpec(
        source=source.name,
        importing=request.options().model_copy(update=given),
        may_run_code=identity.runs_code,
        environment=environment,
        cut=request.cut,
    )


def _lay_out_version(
    context: Context, training: Training, request: OptimiseRequest, inputs: Path
) -> MigrationSpec:
    if training.source_id is None:
        raise Refusal(f'Version {request.version} of "{request.model}" has been deleted.')
    source = context.get(Training, training.source_id)
    outputs, spec = outputs_of(context, source), training_spec(context, source)
    with staged_folder(inputs / SOURCE_FOLDER) as draft:
        shutil.copytree(outputs.model, draft / outputs.model.name, copy_function=os.link)
    write_atomically(inputs / TRAINED_ITEMS, "\n".join(outputs.trained_items))
    sensitive = {*ledger.sensitive_of(training), *ledger.sensitive_of(source)}
    return MigrationSpec(
        source=outputs.model.name,
        cut=request.cut,
        optimising=None if request.only_cuts else request.limits(),
        training=spec and spec.model_copy(update={"sensitive": tuple(sorted(sensitive))}),
        target=(training.goal or {}).get("target"),
        budget_s=request.budget,
    )


def _lay_out_data(context: Context, training: Training, version_id: int, inputs: Path) -> None:
    dataset, content = version_by_id(context, version_id).dataset, training_content(context, training)
    table = content.table
    if dataset.workspace != context.workspace:
        # A model's folder lists the values of the categories that it learns from.
        columns = tuple(one for one in table.columns if one.name not in dataset.sensitive)
        table = replace(table, frame=table.frame[[one.name for one in columns]], columns=columns)
    replace(content, table=table).save(inputs)
    if dataset.holds == Holds.MEDIA:
        media.stage(context, dataset, table.frame[MD5], inputs / MEDIA_FOLDER)


def _files_in(path: Path) -> list[Path]:
    return [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*")))


def _digest(source: Path) -> str:
    if source.is_file():
        return sha256_of(source)
    lines = (f"{_digest(one)}  {one.relative_to(source)}\n" for one in _files_in(source))
    return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()
