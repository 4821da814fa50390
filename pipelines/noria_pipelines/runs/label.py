"""The label step: people vote on the rows without a target, and the labels make a new dataset version.

Most runs label nothing, so pandas and Label Studio's SDK are imported only where they are needed.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from noria_components.tables.masking import MASK
from noria_components.tables.schema import REGRESSION, Goal, Problem, Severity
from noria_core.context import Context
from noria_core.database.tables import DatasetVersion, Label, Round, Training
from noria_core.errors import Refusal, TooLarge
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import RunRequest

if TYPE_CHECKING:
    from noria_pipelines.datasets.content import Content

MAX_ROUND_ITEMS = 20_000


def open_round(context: Context, training_id: int) -> int | None:
    """The id of the round to wait for, or None. A row that an earlier round settled is not asked again."""
    training = context.get(Training, training_id)
    if (version := _version_to_label(training)) is None:
        return None
    from noria_components.training.evaluation import rows_of
    from noria_pipelines.datasets.versions import load_content
    from noria_pipelines.labelling import rounds

    request, goal = RunRequest(**training.request), Goal.model_validate(training.goal)
    content = load_content(context, version)
    asked = content.items["origin"].isna() & ~content.items["item"].isin(_settled(context, version))
    if not asked.any():
        return None
    if asked.sum() > MAX_ROUND_ITEMS:
        raise TooLarge(f"{asked.sum():,} rows lack a label, and a round takes {MAX_ROUND_ITEMS:,} at most.")
    row = training.round or _open_round(context, version)
    row = row or context.add(
        Round(
            dataset_version_id=version.id,
            classes=_classes(content, goal, request),
            votes_per_item=request.votes,
            items=int(asked.sum()),
        )
    )
    context.update(training, round_id=row.id)
    shown = content.table.frame[asked].drop(columns=[goal.target, *goal.drop], errors="ignore")
    shown = shown.assign(**{name: MASK for name in version.dataset.sensitive if name in shown})
    rows = dict(zip(content.items["item"][asked], rows_of(shown), strict=True))
    with context.lock(f"round.{row.id}"):
        rounds.fill_project(context, row.id, str(goal.target), rows)
    return row.id


def apply_labels(context: Context, training_id: int) -> None:
    """Settle the run's round, and store the table with every label that its dataset now has."""
    training = context.get(Training, training_id)
    if (version := _version_to_label(training)) is None:
        return
    from noria_pipelines.datasets.versions import add_version, load_content
    from noria_pipelines.labelling import rounds

    if training.round_id:
        with context.lock(f"round.{training.round_id}"):
            rounds.settle(context, training.round_id)
    target = str(Goal.model_validate(training.goal).target)
    content = _filled(load_content(context, version), target, _settled(context, version))
    added = int(content.items["origin"].notna().sum()) - version.labelled
    if added:
        digest, source = content.table.digest(), f"version {version.number} and settled labels"
        context.update(
            training,
            labelled_id=add_version(context, version.dataset, content, digest, source, version.number).id,
        )
    message = f"Votes labelled {added:,} of the {version.rows - version.labelled:,} rows without a target."
    ledger.add_notes(context, training, [Problem(severity=Severity.NOTE, message=message)])


def _version_to_label(training: Training) -> DatasetVersion | None:
    version = training.ingested
    wanted = RunRequest(**training.request).label and training.labelled is None
    return version if wanted and version and version.labelled < version.rows else None


def _open_round(context: Context, version: DatasetVersion) -> Round | None:
    """A round that a stopped run left behind, so that its votes are not lost."""
    return context.first(context.select(Round).filter_by(dataset_version_id=version.id, items_settled=None))


def _settled(context: Context, version: DatasetVersion) -> dict[str, str]:
    labels = context.all(context.select(Label).where(Label.dataset_id == version.dataset_id))
    return {label.item: label.answer for label in labels}


def _classes(content: "Content", goal: Goal, request: RunRequest) -> list[str]:
    if goal.kind == REGRESSION:
        return []
    offered = [*sorted(content.table.frame[goal.target].dropna().unique()), *map(str.strip, request.classes)]
    # A class typed again in another case is the class that the file has.
    classes = {label.casefold(): label for label in reversed(offered) if label}
    if len(classes) < 2:
        raise Refusal(
            f'People need two classes or more to choose from, and "{goal.target}" has {len(classes)}. '
            "Name them with --class, once for each."
        )
    return sorted(classes.values())


def _filled(content: "Content", target: str, labels: dict[str, str]) -> "Content":
    frame, items = content.table.frame.copy(), content.items.copy()
    voted = items["item"].map(labels).astype("str").astype(frame[target].dtype).where(frame[target].isna())
    frame[target] = frame[target].fillna(voted)
    items.loc[voted.notna(), "origin"] = "votes"
    missing = {"missing": int(frame[target].isna().sum())}
    columns = tuple(c.model_copy(update=missing) if c.name == target else c for c in content.table.columns)
    return replace(content, table=replace(content.table, frame=frame, columns=columns), items=items)
