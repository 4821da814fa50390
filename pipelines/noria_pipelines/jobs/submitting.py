"""Running a user's own script: always in the sandbox or in a container."""

import secrets
import shlex
import shutil
import time
from pathlib import Path

from noria_components.archives import is_archive, unpack
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.environments.records import Environment
from noria_core.errors import Conflict, NoriaError, Refusal
from noria_core.jobs import queue
from noria_core.jobs.admission import require_fit, require_priority, with_defaults
from noria_core.jobs.protocol import Shard
from noria_core.jobs.records import JobState
from noria_pipelines.datasets import uploads
from noria_pipelines.environments.catalogue import environment_named
from noria_pipelines.jobs.dataset_copies import copies_of
from noria_pipelines.jobs.records import JobDetail, NewJob
from noria_pipelines.jobs.watching import describe_job

_ANSWER_S = 30
_NAME_LENGTH = 100
_RESERVED = ("NORIA_", "CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES")


@needs(Permission.SCRIPT)
def check_job(context: Context, new: NewJob) -> None:
    """Refuse what can be refused before anything is uploaded."""
    require_priority(context, new.priority)
    if reserved := [name for name in new.env if name.startswith(_RESERVED)]:
        raise Refusal(f"Noria sets {reserved[0]} itself. Leave it out.")
    if not new.command[0].strip():
        raise Refusal("The command is empty. Give one such as: python train.py")
    if " " in new.command[0] and "/" not in new.command[0].partition(" ")[0]:
        raise Refusal(
            "The command runs without a shell. Give its words apart, with no quotes around them all."
        )
    if new.environment and new.image:
        raise Refusal("An image brings its own packages. Name an environment or an image, and not both.")
    _environment(context, new)
    require_fit(context, new.job(key="check", command=new.command, engine=_engine(new)))


@needs(Permission.SCRIPT)
def submit_job(context: Context, new: NewJob) -> JobDetail:
    check_job(context, new)
    request = with_defaults(context, new).job(
        key=f"script-{secrets.token_hex(8)}",
        name=new.name or shlex.join(new.command)[:_NAME_LENGTH],
        command=new.command,
        engine=_engine(new),
        image=new.image,
        environment=_environment(context, new),
        variables=new.env,
        datasets=copies_of(context, new.datasets),
    )
    shard = queue.lead_shard(context, request.key)
    try:
        _stage(context, new.upload, shard)
        job_id = queue.submit(context, request)
    except BaseException:
        shutil.rmtree(shard.job.root, ignore_errors=True)
        raise
    context.audit("job.submitted", request.name, job=job_id)
    if not new.wait:
        _require_start(context, job_id)
    uploads.discard(context, new.upload)
    return describe_job(context, job_id)


def _engine(new: NewJob) -> str:
    return "container" if new.image else "sandbox"


def _environment(context: Context, new: NewJob) -> Environment | None:
    return environment_named(context, new.environment) if new.environment else None


def _stage(context: Context, upload: str | None, shard: Shard) -> None:
    shard.create({})
    if upload is None:
        return
    entry = uploads.entry_of(context, upload)
    if is_archive(entry):
        _unpack(entry, shard.inputs, uploads.most_bytes(context))
    elif entry.is_dir():
        shutil.copytree(entry, shard.inputs, dirs_exist_ok=True)
    else:
        shutil.copyfile(entry, shard.inputs / entry.name)
    # Uploads carry no permissions.
    for script in filter(_is_script, shard.inputs.rglob("*")):
        script.chmod(0o700)


def _unpack(archive: Path, inputs: Path, most_bytes: int) -> None:
    """A file manager packs the folder itself, under the archive's name, and not only what it holds."""
    unpack(archive, draft := inputs.with_name("unpacked"), most_bytes)
    wrapper = draft / archive.name.removesuffix(archive.suffix).removesuffix(".tar")
    (wrapper if list(draft.iterdir()) == [wrapper] and wrapper.is_dir() else draft).replace(inputs)
    shutil.rmtree(draft, ignore_errors=True)


def _is_script(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4).startswith((b"#!", b"\x7fELF"))


def _require_start(context: Context, job_id: int) -> None:
    deadline = time.monotonic() + _ANSWER_S
    while (job := queue.status(context, job_id)).state is JobState.WAITING:
        if time.monotonic() > deadline:
            queue.cancel(context, job_id)
            raise NoriaError(
                "The scheduler did not answer, so the job was withdrawn. See `noria logs portal`."
            )
        time.sleep(0.05)
    if job.reason.startswith(queue.INSUFFICIENT):
        raise Conflict(f"The job was not started: {job.reason}. Ask for less, or let it wait.")
