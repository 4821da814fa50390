"""The rows on which two versions meet: test rows, and logged rows with truth."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from noria_components.gating.paired import STRETCHES, blocks_of, compare, cut
from noria_components.gating.recent import SAMPLE, copies_in, recent_frame
from noria_components.gating.records import Paired
from noria_components.gating.sheets import Sheet
from noria_components.intake.samples import samples_of
from noria_components.kinds.media import media_kind
from noria_components.kinds.own import own_kind
from noria_components.runtime import Manifest, Model
from noria_components.tables.items import split_names
from noria_components.training.evaluation import evaluate, rows_of
from noria_components.training.options import Options
from noria_components.training.records import Scores, TrainingSpec
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.errors import Refusal
from noria_core.gateway.log.records import Logged
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.lookup import at_home
from noria_pipelines.datasets.store import DatasetStore
from noria_pipelines.features.joining import completed
from noria_pipelines.predictions.reading import logged
from noria_pipelines.runs import ledger
from noria_pipelines.runs.outputs import outputs_of, training_spec
from noria_pipelines.runs.train import training_content

_MOST_ROWS, _MOST_FILES, _TIMED_ROWS = 5000, 500, 200
NONE_COMPARABLE = "No logged row has what both versions need."
_ALL_LEARNED = "It has learned from every one of these test rows."


@dataclass(frozen=True, eq=False)
class Exam:
    """`frame` has the dataset's rows, then the logged ones."""

    frame: pd.DataFrame
    score: Callable[[Model], Sheet]
    # For each logged row, the place of its first copy among them.
    arrivals: pd.Series = field(default_factory=lambda: pd.Series(dtype="int64"))
    # For each of the dataset's rows.
    groups: pd.Series = field(default_factory=lambda: pd.Series(dtype="str"))
    times: pd.Series | None = None

    def paired(self, ours: Sheet, theirs: Sheet) -> Paired:
        """With logged rows, a block is a stretch of them together with a part of the test rows."""
        is_stored = ours.rows < len(self.groups)
        stored, blocks = ours.rows[is_stored], np.zeros(len(is_stored), np.intp)
        times = None if self.times is None else self.times.iloc[stored]
        blocks[is_stored] = blocks_of(self.groups.iloc[stored], times, ours.reach)
        if len(self.arrivals):
            blocks %= STRETCHES
            blocks[~is_stored] = cut(self.arrivals, STRETCHES)
        return compare(ours, theirs, blocks)

    def calls(self, manifest: Manifest) -> list[dict[str, Any]]:
        """Rows to time a model on."""
        if manifest.takes:
            return [{manifest.inputs[0].name: one.path} for one in self.frame[SAMPLE].head(_TIMED_ROWS)]
        return [manifest.example] if manifest.together else rows_of(self.frame.head(_TIMED_ROWS))


def gate_exam(
    context: Context, pair: tuple[Training, Training], models: tuple[Model, Model], content: Content
) -> Exam:
    """`content` is the first one's. The second is its rival."""
    (training, rival), (ours, theirs) = pair, (one.manifest for one in models)
    roles = {name: (training.goal or {}).get(name) for name in ("target", "time")}
    spec = training_spec(context, training) or TrainingSpec(**roles, kind=ours.kind, inputs=(), budget_s=1)
    seen = outputs_of(context, rival).trained_items
    # A model that was imported without data may not know what its target is called.
    ours = ours.model_copy(update={"target": ours.target or spec.target})
    # The rival must not be scored on a row that it met in training, in another dataset or split.
    met = [*seen, *outputs_of(context, training).trained_items] if training.source else seen
    is_test = ((content.items["split"] == "test") & ~content.items["item"].isin(met)).to_numpy()
    table, items = content.table, content.items.assign(split=split_names(is_test))
    if own := own_kind(spec.kind):
        if not is_test.any():
            raise Refusal(_ALL_LEARNED)
        return Exam(
            table.frame,
            lambda model: own.evaluate(model, table, items, spec),
            groups=table.frame[spec.series] if spec.series else items["group"],
            times=table.frame[spec.time] if spec.time else None,
        )
    frame = table.frame
    if kind := media_kind(spec.kind):
        store = DatasetStore(at_home(context, ledger.data_of(training).dataset))
        samples = {one.item: one for one in samples_of(table, items, kind, store.blob)}
        frame = frame.assign(**{SAMPLE: np.fromiter(map(samples.get, items["item"]), object)})
    is_labelled = frame[SAMPLE if kind else spec.needed_target].notna().to_numpy()
    tests = completed(context, theirs, frame[is_test & is_labelled])
    recent = _recent(context, newest_truths(context, training, ours), ours, theirs)
    if len(recent):
        recent = _without(recent, content, content.items["item"][is_labelled].tolist(), ours)
        recent = _without(recent, training_content(context, rival), seen, ours) if rival.ingested else recent
    if not len(tests) + len(recent):
        raise Refusal(_ALL_LEARNED)
    frame = pd.concat([one for one in (tests, recent) if len(one)], ignore_index=True)
    return Exam(
        frame,
        _scorer(frame, training, ours),
        _arrivals(recent, ours),
        items["group"][is_test & is_labelled],
        tests[spec.time] if spec.time else None,
    )


def live_exam(
    context: Context, training: Training, models: tuple[Model, Model], calls: Iterable[Logged]
) -> Exam:
    """Calls that came after both were trained are new to both, even where their inputs are not."""
    ours, theirs = (one.manifest for one in models)
    if not len(recent := _recent(context, calls, ours, theirs)):
        raise Refusal(NONE_COMPARABLE)
    return Exam(recent, _scorer(recent, training, ours), _arrivals(recent, ours))


def newest_truths(
    context: Context, training: Training, ours: Manifest, after: int | None = None
) -> list[Logged]:
    most = _MOST_FILES if ours.takes else _MOST_ROWS
    return list(logged(context, ledger.scene_of(training).id, after=after, with_truth=True, newest=most))


def _recent(context: Context, calls: Iterable[Logged], ours: Manifest, theirs: Manifest) -> pd.DataFrame:
    frame = recent_frame(calls, ours, theirs)
    return completed(context, theirs, completed(context, ours, frame)) if len(frame) else frame


def _without(recent: pd.DataFrame, content: Content, items: Collection[str], ours: Manifest) -> pd.DataFrame:
    """Less the rows that are these items, or copies of them."""
    among = content.items["item"].isin(items).to_numpy()
    known, new = copies_in(content.table.frame[among], recent, ours)
    return recent[~np.isin(new, known) & ~recent.index.isin(content.items["request"][among].dropna())]


def _arrivals(recent: pd.DataFrame, ours: Manifest) -> pd.Series:
    return pd.Series(
        pd.factorize(copies_in(recent, recent, ours)[0])[0] if len(recent) else [], dtype="int64"
    )


def _scorer(frame: pd.DataFrame, training: Training, ours: Manifest) -> Callable[[Model], Sheet]:
    like = Scores(**training.scores) if training.scores else None
    if kind := media_kind(ours.kind):
        # The positive class is the training's, and not the rarest among these files.
        options = Options(metric=like.metric, positive=like.positive, top=like.top) if like else Options()
        spec = TrainingSpec(target=ours.target, kind=ours.kind, inputs=(), budget_s=1, options=options)
        return lambda model: kind.evaluate(model, frame[SAMPLE].tolist(), spec)
    return lambda model: evaluate(model, frame, str(ours.target), like)
