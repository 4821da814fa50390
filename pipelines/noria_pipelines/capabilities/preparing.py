"""The first step of an installation: the job's folder, and what it asks the scheduler for."""

from noria_components.capabilities.registry import capability_named, environment_for
from noria_components.optimising.records import SOURCE_FOLDER
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.jobs.records import JobRequest
from noria_pipelines.datasets import uploads
from noria_pipelines.migrating.records import InstallRequest
from noria_pipelines.runs import ledger
from noria_pipelines.runs.sizing import NETWORK_MB, training_request

_MODULE = "noria_components.capabilities.job"


def prepare_installation(context: Context, training: Training) -> JobRequest:
    request, shard = InstallRequest.among(training.request), ledger.job_shard(context, training)
    if training.model_version is None:
        source = shard.inputs / SOURCE_FOLDER
        if request.upload and not any(source.glob("*")):
            source.mkdir(parents=True, exist_ok=True)
            entry = uploads.entry_of(context, request.upload)
            entry.rename(source / entry.name)
        uploads.discard(context, request.upload)
        # The gateway runs here, and the job perhaps on a node with other extras.
        environment = environment_for(capability_named(request.capability))
        shard.create(
            {"capability": request.capability, "environment": environment and environment.model_dump()}
        )
    job = training_request(context, request.terms(), lambda cpus: NETWORK_MB)
    name = f"Installation {training.id}: {request.capability}"
    return job.model_copy(
        update={"key": ledger.job_key(training), "name": name, "command": ("python", "-m", _MODULE)}
    )
