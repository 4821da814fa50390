"""`noria train`: the DAG's checks and its training job, with a folder in place of the services."""

from collections.abc import Callable
from pathlib import Path

from noria_components.labels.media_table import MEDIA_FOLDER
from noria_components.tables.items import key_columns
from noria_components.tables.schema import Column, Goal, Problem, Severity
from noria_components.tables.splits import split_table
from noria_components.tables.table import Table
from noria_components.training.records import Diagnostics, Progress, TrainingResult, TrainingSpec
from noria_core.errors import Refusal
from noria_core.files import write_atomically
from noria_pipelines.datasets.content import Content
from noria_pipelines.local.jobs import REPORT_FOLDER, deliver, job_beside, require_replaceable, run_job
from noria_pipelines.local.reading import LocalData, embeddings_cache, opened
from noria_pipelines.runs.admission import admitted, spec_for
from noria_pipelines.runs.records import TRAINING_MODULE, RunRequest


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
    require_replaceable(out)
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
    with job_beside(out, "train", "training", asked) as shard:
        shard.create(spec.model_dump(mode="json"))
        content.save(shard.inputs)
        read.link_files(shard.inputs / MEDIA_FOLDER)
        run_job(shard, TRAINING_MODULE, "Training", lambda details: on_progress(Progress(**details)))
        deliver(shard, out)
    return TrainingResult.model_validate_json((out / REPORT_FOLDER / "result.json").read_bytes())


def diagnostics_in(out: Path) -> Diagnostics:
    return Diagnostics.model_validate_json((out / REPORT_FOLDER / "diagnostics.json").read_bytes())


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
