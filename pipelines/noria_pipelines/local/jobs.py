"""A job without a scheduler. It works in a folder beside `--out`, where the same command finds it again."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from noria_components.embeddings.store import FOLDER_VARIABLE
from noria_core.errors import Conflict, NoriaError, Refusal
from noria_core.files import staged_folder
from noria_core.jobs.folders import JobFolder
from noria_core.jobs.protocol import SHARD_VARIABLE, Shard
from noria_core.model_folders import MANIFEST_FILE

REPORT_FOLDER = "report"


def require_replaceable(out: Path) -> None:
    if out.exists() and not (out.is_dir() and ((out / MANIFEST_FILE).exists() or not any(out.iterdir()))):
        raise Conflict(f"{out} is there already, and is not a model folder. Choose another --out.")
    if Path.cwd().is_relative_to(out):
        raise Conflict("The model folder is replaced as a whole, so --out cannot be the current folder.")


@contextmanager
def job_beside(out: Path, command: str, noun: str, asked: str) -> Iterator[Shard]:
    """`asked` holds all that tells one piece of work from another."""
    work = hashlib.sha256(asked.encode()).hexdigest()[:12]
    shard = Shard(JobFolder(out.with_name(f".{out.name}.{noun}-{work}")))
    try:
        with FileLock(shard.job.root / "lock", blocking=False):
            yield shard
    except Timeout:
        raise Conflict(
            f"Another `noria {command}` is writing {out}. Wait for it, or choose another --out."
        ) from None
    except OSError as error:
        raise Refusal(f"{out} cannot be written: {error.strerror}. Choose another --out.") from error


def run_job(shard: Shard, module: str, subject: str, on_details: Callable[[Any], None]) -> None:
    environment = os.environ | {SHARD_VARIABLE: str(shard.files.root)}
    if encoders := environment.get(FOLDER_VARIABLE):
        environment[FOLDER_VARIABLE] = str(Path(encoders).expanduser().absolute())
    log_file, command = shard.job.log(shard.number), [sys.executable, "-m", module]
    log_file.parent.mkdir(exist_ok=True)
    with log_file.open("ab") as log:
        job = subprocess.Popen(command, cwd=shard.files.root, env=environment, stdout=log, stderr=log)
    try:
        while job.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                job.wait(0.5)
            if details := shard.details():
                on_details(details)
    finally:
        job.kill()
        job.wait()
    if shard.files.refusal.exists():
        refusal = shard.files.refusal.read_text(encoding="utf-8")
        shutil.rmtree(shard.job.root)
        raise Refusal(refusal)
    if job.returncode:
        raise NoriaError(
            f"{subject} stopped with status {job.returncode}; see {log_file}. Run it again to resume."
        )


def deliver(shard: Shard, out: Path) -> None:
    with staged_folder(out) as draft:
        shutil.copytree(shard.outputs / "model", draft, dirs_exist_ok=True)
        shutil.copytree(shard.outputs, draft / REPORT_FOLDER, ignore=shutil.ignore_patterns("model"))
    shutil.rmtree(shard.job.root)
