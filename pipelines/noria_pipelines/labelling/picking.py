"""Between rounds, a quick model picks the next items, pre-labels them, or finds the labels that it doubts."""

import shutil
import sys
from dataclasses import replace

from sqlalchemy import delete

from noria_components.labels.answers import dump_answer, relabelled
from noria_components.labels.media_table import FILE, MD5, MEDIA_FOLDER
from noria_components.labels.selection.records import Guess, Selection, SelectionSpec
from noria_components.tables.schema import ColumnType
from noria_core.database.tables import AssignedItem, Assignment
from noria_core.errors import NoriaError, Refusal
from noria_core.jobs import queue
from noria_core.jobs.admission import usable_machines
from noria_core.jobs.protocol import Shard
from noria_core.jobs.records import JobRequest, JobState, JobStatus, Needs
from noria_core.nodes.resources import WHOLE
from noria_core.states import ItemState, Origin
from noria_pipelines.datasets import media
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.labelling.lookup import Values, Work, change_all
from noria_pipelines.labelling.plans import Picking, Scope
from noria_pipelines.labelling.voting import accepted
from noria_pipelines.runs.sizing import ENCODER_MB, NETWORK_MB

# With fewer, an accuracy is too rough to stop at, or to trust the model by.
FEWEST_TEST_ITEMS = 30
_MODULE = "noria_components.labels.selection.job"
_MOST_CPUS = 8


def is_due(work: Work) -> bool:
    earlier = work.row.selections
    return not (earlier and earlier[-1]["stop"]) and bool(work.items(ItemState.POOL))


def job_key(work: Work) -> str:
    return f"picking-{work.id}-{len(work.row.selections) + 1}"


def pick(work: Work) -> JobStatus | None:
    """The job to wait for, or None once its result has been used."""
    context = work.context
    shard = queue.lead_shard(context, job_key(work))
    job = queue.latest_status(context, job_key(work))
    if job and not job.state.ended:
        return job
    if job and job.state is JobState.SUCCEEDED:
        _apply(work, Selection.model_validate_json((shard.outputs / "selection.json").read_bytes()))
        shutil.rmtree(shard.job.root, ignore_errors=True)
        return None
    if job and job.state is JobState.FAILED and shard.inputs.exists():
        # The next try begins afresh.
        shutil.rmtree(shard.inputs)
        if job.refused:
            raise Refusal(job.reason)
        raise NoriaError(f"Job {job.id} did not finish: {job.reason}. Its output is in the task's log.")
    _stage(work, shard)
    node = max(usable_machines(context), key=lambda machine: machine.memory_mb)
    memory_mb = ENCODER_MB if work.screen.gives_one_class else NETWORK_MB
    needs = Needs(cpus=min(node.cpu_milli / WHOLE, _MOST_CPUS), memory_mb=min(node.memory_mb, memory_mb))
    request = JobRequest(
        key=job_key(work),
        name=f"Picking for assignment {work.id}",
        command=("python", "-m", _MODULE),
        needs=needs,
        built_in=True,
    )
    return queue.status(context, queue.submit(context, request))


def _spent(work: Work) -> int:
    return sum(one["picked"] for one in work.row.selections)


def _stage(work: Work, shard: Shard) -> None:
    dataset, picking = work.row.dataset, work.plan.picking
    content = load_content(work.context, get_version(work.context, dataset.code))
    target = dataset.goal["target"] or content.new_target()
    candidates = content.items["item"].isin([item.item for item in work.items(ItemState.POOL)])
    if picking and work.screen.gives_one_class:
        candidates &= content.with_column(target).table.frame[target].isna()
    hidden = {dataset.goal["target"], *dataset.goal["drop"]}
    columns = tuple(
        c.name for c in content.table.columns if c.name not in hidden and c.type is not ColumnType.ID
    )
    inputs = (FILE,) if dataset.holds == "media" else (work.plan.column,) if work.plan.column else columns
    left = picking.budget - _spent(work) if picking and picking.budget else sys.maxsize
    spec = SelectionSpec(
        kind=str(work.screen.kind),
        target=target,
        inputs=inputs,
        shape=work.screen.controls[""].shape,
        budget_s=(picking or Picking()).seconds,
        pick=min(picking.batch, left) if picking else 0,
        audit=work.plan.scope is Scope.SUSPECT,
        seed=len(work.row.selections),
    )
    shard.create(spec.model_dump(mode="json"))
    content = content.with_column(spec.target)
    replace(content, items=content.items.assign(candidate=candidates)).save(shard.inputs)
    if dataset.holds == "media":
        media.stage(work.context, dataset, content.table.frame[MD5], shard.inputs / MEDIA_FOLDER)


def _apply(work: Work, selection: Selection) -> None:
    pool, picking = {item.item: item for item in work.items(ItemState.POOL)}, work.plan.picking
    stop = _reason_to_stop(work, picking, selection) if picking else "audited"
    chosen = [one for one in (selection.picks if not stop else selection.suspects) if one in pool]
    guesses = selection.guesses | selection.suspects
    changes: dict[int, Values] = {
        pool[one].id: {"state": ItemState.DUE, "suggestion": _answer(work, guesses.get(one))}
        for one in chosen
    }
    trusted = picking and picking.accept_above and selection.test_items >= FEWEST_TEST_ITEMS
    for one, guess in selection.guesses.items() if trusted else ():
        item, answer = pool.get(one), _answer(work, guess)
        sure = picking and guess.confidence >= (picking.accept_above or 1)
        if sure and answer and item and item.id not in changes and not (item.test or item.returns):
            label = {"answer": answer, "confidence": guess.confidence, "origin": Origin.MODEL}
            changes[item.id] = label | accepted(work, 0)
    found = selection.model_dump(include={"trained_on", "accuracy", "test_items"})
    found |= {"picked": len(chosen), "accepted": len(changes) - len(chosen), "stop": stop}
    with work.context.writing() as session:
        change_all(session, AssignedItem, changes)
        session.get_one(Assignment, work.id).selections = [*work.row.selections, found]
        if picking is None:
            session.execute(delete(AssignedItem).filter_by(assignment_id=work.id, state=ItemState.POOL))


def _reason_to_stop(work: Work, picking: Picking, selection: Selection) -> str | None:
    target, scored = picking.target_accuracy, selection.test_items >= FEWEST_TEST_ITEMS
    if target is not None and scored and (selection.accuracy or 0) >= target:
        return "target"
    if picking.budget and _spent(work) >= picking.budget:
        return "budget"
    return None if selection.picks else "exhausted"


def _answer(work: Work, guess: Guess | None) -> str | None:
    """By code, and without the marks of labels that the assignment does not have."""
    marks = guess.answer if guess else ()
    codes = {one.label: code for one in marks if one.label and (code := work.vocabulary.code_of(one.label))}
    kept = tuple(one for one in marks if one.label is None or one.label in codes)
    return dump_answer(relabelled(kept, codes)) if kept else None
