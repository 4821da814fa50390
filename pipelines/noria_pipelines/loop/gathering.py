"""Adds the log's rows with truth, and the most useful ones without, to the scene's dataset."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

import pandas as pd
from sqlalchemy import select

from noria_components.kinds.media import media_kind
from noria_components.kinds.own import own_kind
from noria_components.labels.answers import Shape
from noria_components.labels.media_table import FILE
from noria_components.labels.tools import Tool
from noria_components.runtime.manifest import Manifest
from noria_components.tables.schema import TEXT_CLASSIFICATION, Goal, ReadOptions
from noria_components.validation.checking import stopping_rows, validate
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import (
    ApiKey,
    AssignedItem,
    Assignment,
    Cycle,
    Dataset,
    DatasetVersion,
    Scene,
    Subscription,
    Training,
)
from noria_core.database.tables.loops import CycleState
from noria_core.errors import Refusal
from noria_core.gateway.log.records import Logged, TruthFrom
from noria_core.model_folders import MANIFEST_FILE
from noria_pipelines.datasets import versions
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.contracts import read_contract
from noria_pipelines.datasets.lookup import address_of, get_version
from noria_pipelines.datasets.media import ingest_media
from noria_pipelines.labelling.enrolment import enrol
from noria_pipelines.labelling.fitting import tool_for
from noria_pipelines.labelling.plans import NewAssignment
from noria_pipelines.labelling.projects import ensure_project
from noria_pipelines.loop.picking import useful_files, useful_rows
from noria_pipelines.loop.records import Gathered, LoopSettings
from noria_pipelines.loop.rows import key_of, with_rows, with_truth
from noria_pipelines.market.gateway import logging_of
from noria_pipelines.market.listings import get_published, live_folder
from noria_pipelines.predictions.reading import flush_log, logged
from noria_pipelines.runs import ledger

_MOST_WITH_TRUTH, _MOST_FILES, _POOL = 200_000, 20_000, 10_000
_CHECKS = 5
_PROJECT = "Loop"
_SHAPES = {
    Tool.IMAGE_BOXES: Shape.BOX,
    Tool.IMAGE_TRANSCRIPTION: Shape.TEXT,
    Tool.IMAGE_TEXT_BOXES: Shape.POLYGON,
}


def gather(context: Context, cycle: Cycle, live: Training, settings: LoopSettings) -> Gathered:
    """Rows are known by their requests, so none is added twice, and a replaced dataset gets them again."""
    dataset, goal = ledger.data_of(live).dataset, Goal.model_validate(live.goal)
    if own_kind(goal.kind) or dataset.workspace != context.workspace:
        return Gathered(data=get_version(context, address_of(context, dataset)).id)
    flush_log(context.settings)
    folder = live_folder(context, get_published(context, ledger.scene_of(live).code))
    manifest = Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())
    # An earlier try may have made the assignment, and been cut off before it noted that.
    own = context.select(Assignment).filter_by(dataset_id=dataset.id, created_by=context.actor)
    if made := context.first(own.where(Assignment.plan["name"].as_string().endswith(_suffix(cycle)))):
        cycle = context.update(cycle, assignment_id=made.id)
    asks = cycle.state is CycleState.GATHERING and not cycle.assignment_id
    work = _Gathering(context, cycle, dataset, manifest, settings.labels if asks else 0)
    found = work.add_files() if manifest.takes else work.add_rows()
    return found.model_copy(update={"asked": work.ask(found.data, settings)}) if work.count else found


@dataclass(frozen=True)
class _Gathering:
    context: Context
    cycle: Cycle
    dataset: Dataset
    manifest: Manifest
    count: int
    """The most rows for people to label."""

    def add_rows(self) -> Gathered:
        dataset, goal = self.dataset, Goal(**self.dataset.goal)
        shape = Shape.CLASS if self.manifest.classes else Shape.NUMBER
        with self.context.lock(f"dataset.{dataset.code}"):
            latest, before = self._latest()
            true, new, pool = self._read(before, _MOST_WITH_TRUTH)
            if pool and (room := self._room(before, true)):
                pooled = with_truth(with_rows(before, dataset, [*new, *pool]), dataset, true, shape)[0]
                new += useful_rows(pooled, str(goal.target), pool, room)
            content, changed, kept = self._within_contract(before, new, true, shape)
            version = self._store(latest, content) if kept or changed else latest
        sent = {column.name for column in self.manifest.inputs} | {goal.target, goal.time, goal.group}
        unsent = tuple(column.name for column in content.table.columns if column.name not in sent)
        return Gathered(data=version.id, with_truth=changed, left_out=len(new) - kept, unsent=unsent)

    def add_files(self) -> Gathered:
        dataset, (_, before), kind = self.dataset, self._latest(), media_kind(self.manifest.kind)
        column, (true, new, pool) = self.manifest.inputs[0].name, self._read(before, _MOST_FILES)
        # An earlier try may have added files, and been cut off before it noted their requests.
        requests = {_file_name(row, column): key_of(row) for row in (*new, *pool)}
        before = _with_requests(before, requests)
        there = set(before.items["request"].dropna())
        new, pool = ([row for row in rows if key_of(row) not in there] for rows in (new, pool))
        if pool and (room := self._room(before, true)):
            new += useful_files(before, dataset.goal["target"], pool, room)
        with versions.scratch(self.context) as scratch:
            if _copy(new, column, folder := scratch / "prediction log"):
                ingest_media(self.context, dataset, folder, ReadOptions(), Goal(), append=True)
        with self.context.lock(f"dataset.{dataset.code}"):
            latest, stored = self._latest()
            content = _with_requests(stored, requests)
            is_named = content.items["request"].count() > stored.items["request"].count()
            shape = _SHAPES.get(tool_for(kind, before), Shape.CLASS) if kind else Shape.CLASS
            content, changed = with_truth(content, dataset, true, shape)
            version = self._store(latest, content) if is_named or changed else latest
        return Gathered(data=version.id, with_truth=changed)

    def ask(self, version_id: int, settings: LoopSettings) -> int:
        """Make the assignment, for logged rows that have no label and that nobody was asked about."""
        context, version = self.context, self.context.get(DatasetVersion, version_id)
        content, kind = versions.load_content(context, version), media_kind(self.manifest.kind)
        wanted = self._unasked(content)["item"].tail(self.count)
        if wanted.empty:
            return 0
        new = NewAssignment(
            name=self.dataset.name[:80] + _suffix(self.cycle),
            project=_PROJECT,
            dataset=self.dataset.code,
            tool=tool_for(kind, content) if kind else None,
            column=self.manifest.inputs[0].name if self.manifest.kind == TEXT_CLASSIFICATION else None,
            copies=settings.votes,
            ends_at=now() + timedelta(hours=settings.label_hours),
        )
        others = set(content.items["item"]) - set(wanted)
        enrol(context, new, ensure_project(context, _PROJECT).id, version, others, owner=self.cycle)
        return len(wanted)

    def _unasked(self, content: Content) -> pd.DataFrame:
        asked = select(AssignedItem.item).join(Assignment).where(Assignment.dataset_id == self.dataset.id)
        with self.context.reading() as session:
            items = content.items[~content.items["item"].isin(session.scalars(asked).all())]
        return items[items["request"].notna() & items["origin"].isna()]

    def _room(self, before: Content, true: Sequence[Logged]) -> int:
        """How many to pick. Those that an earlier try picked count, unless their truth has come."""
        return max(0, self.count - len(set(self._unasked(before)["request"]) - set(map(key_of, true))))

    def _outsiders(self) -> set[int]:
        """Subscriptions whose calls must go when the log drops them, and so may not join the dataset."""
        context, owner = self.context, self.context.workspace
        if logging_of(context.get(Scene, self.cycle.scene_id)).truth_from is TruthFrom.EVERYONE:
            return set()
        keyed = select(ApiKey.subscription_id).where(ApiKey.reader != owner)
        foreign = (Subscription.reader != owner) | Subscription.id.in_(keyed)
        return {one.id for one in context.all(context.select(Subscription).where(foreign))}

    def _latest(self) -> tuple[DatasetVersion, Content]:
        latest = get_version(self.context, self.dataset.code)
        return latest, versions.load_content(self.context, latest)

    def _read(self, before: Content, most: int) -> tuple[list[Logged], list[Logged], list[Logged]]:
        """The rows with truth, those of them that the dataset lacks, and those to pick from."""
        there, scene_id = set(before.items["request"].dropna()), self.cycle.scene_id
        true = list(logged(self.context, scene_id, with_truth=True, newest=most))
        recent = logged(self.context, scene_id, newest=_POOL) if self.count else ()
        outsiders = self._outsiders()
        new, pool = (
            [row for row in rows if row.subscription not in outsiders and key_of(row) not in there]
            for rows in (true, recent)
        )
        return true, new, [row for row in pool if row.truth is None]

    def _within_contract(
        self, before: Content, new: Sequence[Logged], true: Sequence[Logged], shape: Shape
    ) -> tuple[Content, int, int]:
        """The content, its changed labels and its new rows. A few bad calls must not stop every cycle."""
        code, contract = self.dataset.code, read_contract(self.context, self.dataset.code)
        for _ in range(_CHECKS):
            content, changed = with_truth(with_rows(before, self.dataset, new), self.dataset, true, shape)
            if not (new or changed) or (report := validate(content.table, contract, content.called())).passed:
                return content, changed, len(new)
            stopping = stopping_rows(content.table, contract, content.called())
            kept = [row for at, row in enumerate(new, len(before.items)) if at not in stopping]
            if len(kept) in (0, len(new)):
                break
            new = kept
        raise Refusal(
            f'With the logged rows, "{code}" would break its contract, so none was added.\n'
            f"{report.masked(self.dataset.sensitive).summary()}\n"
            f"If the calls are right, change the rules with `noria contract edit {code}`, and start a cycle."
        )

    def _store(self, latest: DatasetVersion, content: Content) -> DatasetVersion:
        digest, source = f"{latest.number}+{content.digest()}", f"The prediction log, cycle {self.cycle.id}"
        return versions.add_version(self.context, self.dataset, content, digest, source, latest.number)


def _suffix(cycle: Cycle) -> str:
    return f", cycle {cycle.id}"


def _file_name(row: Logged, column: str) -> str:
    return f"{row.request_id}-{row.row}{Path(row.inputs[column]).suffix}"


def _with_requests(content: Content, requests: Mapping[str, str]) -> Content:
    named = content.table.frame[FILE].map(requests).astype("str")
    return replace(content, items=content.items.assign(request=content.items["request"].fillna(named)))


def _copy(rows: Sequence[Logged], column: str, folder: Path) -> bool:
    """Whether any was copied. The log may have dropped a file since it was read."""
    folder.mkdir()
    for row in rows:
        with suppress(FileNotFoundError):
            shutil.copyfile(row.inputs[column], folder / _file_name(row, column))
    return any(folder.iterdir())
