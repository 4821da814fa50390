"""Rebuilding a version in a job of its own. It makes no new version, and only the latest try is kept."""

import secrets
import shutil
from pathlib import Path

from noria_components.training.code_version import CODE_FILE
from noria_components.training.recipes import ORIGINAL_FOLDER, REBUILT_FILE, RECIPE_FILE, Rebuilt
from noria_components.training.records import TrainingSpec
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Job, Training
from noria_core.errors import Conflict, NotFound
from noria_core.files import staged_folder
from noria_core.jobs import queue
from noria_core.jobs.records import JobState
from noria_core.states import Made
from noria_pipelines.apart import apart
from noria_pipelines.datasets.lookup import version_by_id
from noria_pipelines.lineage.records import Reproduction
from noria_pipelines.models.versions import get_version
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import RunRequest

_RECORDS = ("result.json", "trained_items.txt", RECIPE_FILE, CODE_FILE)


@needs(Permission.TRAIN)
def reproduce(context: Context, name: str, number: int) -> Reproduction:
    """Returns at once. While a try is under way, no second one begins."""
    training = get_version(context, name, number)
    if training.made is not Made.TRAINED:
        raise Conflict(f"Version {number} was not made by a training here, so there is none to repeat.")
    with context.lock(f"reproduction.{training.id}"):
        if not (job := _latest(context, training)) or job.state.ended:
            version_by_id(context, ledger.data_of(training).id)
            drop_reproductions(context, training)
            _submit(context, training.id)
            context.audit("version.reproduced", ledger.scene_of(training).code, version=number)
    return describe_reproduction(context, name, number)


@needs(Permission.READ)
def describe_reproduction(context: Context, name: str, number: int) -> Reproduction:
    if found := reproduction_of(context, get_version(context, name, number)):
        return found
    raise NotFound(f"Version {number} has not been reproduced.")


@needs(Permission.READ)
def rebuilt_model(context: Context, name: str, number: int) -> Path:
    """The model folder, as a zip."""
    if not (found := describe_reproduction(context, name, number)).result:
        raise Conflict(f"Job {found.job.id} has not rebuilt the model.")
    shard = queue.lead_shard(context, context.get(Job, found.job.id).key)
    archive = shard.job.root / "download" / "model.zip"
    with context.lock(f"job.{found.job.id}"):
        if not archive.exists():
            with staged_folder(archive.parent) as draft:
                shutil.make_archive(str(draft / archive.stem), "zip", shard.outputs / "model")
    return archive


def reproduction_of(context: Context, training: Training) -> Reproduction | None:
    if not (job := _latest(context, training)):
        return None
    shard = queue.lead_shard(context, job.key)
    if job.state.ended:
        shutil.rmtree(shard.inputs, ignore_errors=True)
    done = job.state is JobState.SUCCEEDED and (shard.outputs / REBUILT_FILE).exists()
    result = Rebuilt.model_validate_json((shard.outputs / REBUILT_FILE).read_bytes()) if done else None
    return Reproduction(job=queue.status_of(job), result=result)


def drop_reproductions(context: Context, training: Training) -> None:
    if (job := _latest(context, training)) and not job.state.ended:
        queue.cancel(context, job.id)
    for folder in ledger.job_shard(context, training).job.root.parent.glob(f"{_prefix(training)}*"):
        shutil.rmtree(folder, ignore_errors=True)


def _prefix(training: Training) -> str:
    return f"reproduction-{training.id}-"


def _latest(context: Context, training: Training) -> Job | None:
    query = context.select(Job).where(Job.key.startswith(_prefix(training)))
    return context.first(query.order_by(Job.id.desc()))


@apart
def _submit(context: Context, training_id: int) -> None:
    from noria_pipelines.runs.train import job_for, lay_out, training_content

    training = context.get(Training, training_id)
    original, content = ledger.job_shard(context, training), training_content(context, training)
    spec = TrainingSpec.model_validate(original.spec())
    alone = RunRequest(**training.request).model_copy(update={"shards": 1, "priority": None})
    request = job_for(context, alone, content, spec)
    # The scheduler does the work of one key only once.
    shard = queue.lead_shard(context, key := _prefix(training) + secrets.token_hex(4))
    shard.create(original.spec())
    lay_out(context, training, content, shard.inputs)
    shutil.copytree(original.outputs / "model", shard.inputs / ORIGINAL_FOLDER / "model")
    for file in filter(Path.exists, map(original.outputs.joinpath, _RECORDS)):
        shutil.copy(file, shard.inputs / ORIGINAL_FOLDER)
    name = f"Reproducing {ledger.scene_of(training).code}, version {training.model_version}"
    queue.submit(context, request.model_copy(update={"key": key, "name": name}))
