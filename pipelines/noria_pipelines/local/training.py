"""`noria train`: the DAG's checks and its training job, with a folder in place of the services."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from noria_components.embeddings.store import FOLDER_VARIABLE
from noria_components.labels.media_table import MEDIA_FOLDER
from noria_components.runtime.manifest import MANIFEST_FILE
from noria_components.tables.items import key_columns
from noria_components.tables.schema import Column, Goal, Problem, Severity
from noria_components.tables.splits import split_table
from noria_components.tables.table import Table
from noria_components.training.records import Diagnostics, Progress, TrainingResult, TrainingSpec
from noria_core.errors import Conflict, NoriaError, Refusal
from noria_core.files import staged_folder, write_atomically
from noria_core.jobs.folders import JobFolder
from noria_core.jobs.protocol import SHARD_VARIABLE, Shard
from noria_pipelines.datasets.content import Content
from noria_pipelines.local.reading import LocalData, embeddings_cache, opened
from noria_pipelines.runs.admission import admitted, spec_for
from noria_pipelines.runs.records import TRAINING_MODULE, RunRequest

_REPORT_FOLDER = "report"


def train_locally(
    data: Path,
    out: Path,
    request: RunRequest,
    contract: Path | None,
    on_note: Callable[[Problem], None],
    on_progress: Callable[[Progress], None],
    test: Path | None = None,
) -> TrainingResult:
    """Write a model folder to `out`, whole or not at all. After an interruption, the same call resumes."""
    out = out.resolve()
    _require_replaceable(out)
    rules = _read_contract(contract) if contract and contract.exists() else None
    known = _columns_in(rules) if rules else ()
    with opened(data, request.read_options(), request.goal(), known, test) as read:
        goal, check = admitted(read.table, read.goal, request.options(), files=read.items)
        table, items = read.table, read.items
        if items is None:
            table, items = split_table(table, goal, key_columns(table, goal), tested=read.tested)
        broken = _enforce(contract, rules, table, goal) if contract else ()
        for problem in dict.fromkeys((*check.problems, *table.problems, *broken)):
            on_note(problem)
        spec = spec_for(goal, check, request, na=request.na, cache=str(embeddings_cache()))
        return _train(read, Content(table, items), spec, out, on_progress)


def _train(
    read: LocalData, content: Content, spec: TrainingSpec, out: Path, on_progress: Callable[[Progress], None]
) -> TrainingResult:
    asked = f"{content.digest()} {read.tested} {spec.model_dump_json()}"
    work = hashlib.sha256(asked.encode()).hexdigest()[:12]
    shard = Shard(JobFolder(out.with_name(f".{out.name}.training-{work}")))
    try:
        with FileLock(shard.job.root / "lock", blocking=False):
            shard.create(spec.model_dump(mode="json"))
            content.save(shard.inputs)
            read.link_files(shard.inputs / MEDIA_FOLDER)
            _run_job(shard, on_progress)
            return _deliver(shard, out)
    except Timeout:
        raise Conflict(
            f"Another `noria train` is writing {out}. Wait for it, or choose another --out."
        ) from None
    except OSError as error:
        raise Refusal(f"{out} cannot be written: {error.strerror}. Choose another --out.") from error


def diagnostics_in(out: Path) -> Diagnostics:
    return Diagnostics.model_validate_json((out / _REPORT_FOLDER / "diagnostics.json").read_bytes())


def _require_replaceable(out: Path) -> None:
    if out.exists() and not (out.is_dir() and ((out / MANIFEST_FILE).exists() or not any(out.iterdir()))):
        raise Conflict(f"{out} is there already, and is not a model folder. Choose another --out.")
    if Path.cwd().is_relative_to(out):
        raise Conflict("The model folder is replaced as a whole, so --out cannot be the current folder.")


def _read_contract(contract: Path) -> str:
    try:
        return contract.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise Refusal(f"The contract {contract} cannot be read as UTF-8 text: {error}") from error


def _columns_in(rules: str) -> tuple[Column, ...]:
    """With no dataset to remember the columns' types, the contract does."""
    from noria_components.validation.contract import known_columns

    return known_columns(rules)


def _enforce(contract: Path, rules: str | None, table: Table, goal: Goal) -> list[Problem]:
    from noria_components.validation.checking import validate
    from noria_components.validation.contract import infer_contract

    if rules is None:
        rules = infer_contract(table, goal)
        write_atomically(contract, rules)
    report = validate(table, rules)
    if not report.passed:
        raise Refusal(f"{report.summary()}\nCorrect the file, or the rules in {contract}.")
    return [Problem(severity=Severity.WARNING, message=report.summary())] if report.warnings else []


def _run_job(shard: Shard, on_progress: Callable[[Progress], None]) -> None:
    environment = os.environ | {SHARD_VARIABLE: str(shard.files.root)}
    if encoders := environment.get(FOLDER_VARIABLE):
        environment[FOLDER_VARIABLE] = str(Path(encoders).expanduser().absolute())
    log_file, command = shard.job.log(shard.number), [sys.executable, "-m", TRAINING_MODULE]
    log_file.parent.mkdir(exist_ok=True)
    with log_file.open("ab") as log:
        job = subprocess.Popen(command, cwd=shard.files.root, env=environment, stdout=log, stderr=log)
    try:
        while job.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                job.wait(0.5)
            if progress := shard.details():
                on_progress(Progress(**progress))
    finally:
        job.kill()
        job.wait()
    if shard.files.refusal.exists():
        refusal = shard.files.refusal.read_text(encoding="utf-8")
        shutil.rmtree(shard.job.root)
        raise Refusal(refusal)
    if job.returncode:
        raise NoriaError(
            f"Training stopped with status {job.returncode}; see {log_file}. Run it again to resume."
        )


def _deliver(shard: Shard, out: Path) -> TrainingResult:
    result = TrainingResult.model_validate_json((shard.outputs / "result.json").read_bytes())
    with staged_folder(out) as draft:
        shutil.copytree(shard.outputs / "model", draft, dirs_exist_ok=True)
        shutil.copytree(shard.outputs, draft / _REPORT_FOLDER, ignore=shutil.ignore_patterns("model"))
    shutil.rmtree(shard.job.root)
    return result
