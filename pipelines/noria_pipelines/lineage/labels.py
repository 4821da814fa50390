"""The labels that a version learned, and the votes and reviews behind them."""

import json
from pathlib import Path
from typing import Any

from sqlalchemy import Select, select

from noria_components.tables.wording import spell
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import AssignedItem, Assignment, DatasetVersion, Handout, Round, Training
from noria_core.files import write_atomically
from noria_core.paging import Page, Paging
from noria_core.states import HandoutState, Origin
from noria_pipelines.apart import apart
from noria_pipelines.datasets.lookup import address_of, notes_folder, version_by_id
from noria_pipelines.labelling.history import item_history
from noria_pipelines.lineage.backward import readable_data
from noria_pipelines.lineage.records import LabelLineage
from noria_pipelines.models.versions import get_version
from noria_pipelines.runs.outputs import outputs_of


@needs(Permission.READ)
def trace_labels(context: Context, name: str, number: int, paging: Paging) -> Page[LabelLineage]:
    """Those that did not come with the data."""
    training = get_version(context, name, number)
    if not (data := readable_data(context, training)):
        return paging.among([])
    labels = learned_labels(context, training, data)
    page = paging.among(list(labels))
    return Page(**dict(page) | {"items": [_label(context, data, item, labels[item]) for item in page.items]})


def learned_labels(context: Context, training: Training, data: DatasetVersion) -> dict[str, Any]:
    """By item, in the order of the rows."""
    index = notes_folder(context, data.dataset) / f"origins-v{data.number}.json"
    if not index.exists():
        _write_index(context, data.id, index)
    learned = set(outputs_of(context, training).trained_items)
    return {item: label for item, label in json.loads(index.read_bytes()).items() if item in learned}


def judgements(context: Context, data: DatasetVersion) -> Select[int, str]:
    """Votes and reviews, with their items. Only a round that had closed can have shaped a version."""
    return (
        select(Handout.id, AssignedItem.item)
        .join(AssignedItem, Handout.item_id == AssignedItem.id)
        .join(Round, Handout.round_id == Round.id)
        .join(Assignment, Handout.assignment_id == Assignment.id)
        .where(Assignment.workspace == context.workspace, Assignment.dataset_id == data.dataset_id)
        .where(Handout.state == HandoutState.ANSWERED, Round.closed_at <= data.created_at)
    )


def _label(context: Context, data: DatasetVersion, item: str, label: dict[str, Any]) -> LabelLineage:
    with context.reading() as session:
        ids = set(session.scalars(judgements(context, data).where(AssignedItem.item == item)))
    assignments = tuple(
        history.model_copy(update={"handouts": handouts})
        for history in (item_history(context, address_of(context, data.dataset), item) if ids else ())
        if (handouts := tuple(one for one in history.handouts if one.id in ids))
    )
    return LabelLineage(item=item, assignments=assignments, **label)


@apart
def _write_index(context: Context, version_id: int, index: Path) -> None:
    from noria_pipelines.datasets.versions import load_content

    version = version_by_id(context, version_id)
    content, target = load_content(context, version), version.dataset.goal["target"]
    made = (content.items["origin"].notna() & (content.items["origin"] != Origin.FILE)).to_numpy()
    labels = content.items[made].set_index("item")[["origin", "confidence", "request"]]
    cells = content.table.frame[made].reindex(columns=[target]).iloc[:, 0]
    labels["label"] = cells.map(spell, na_action="ignore").to_numpy()
    write_atomically(index, labels.to_json(orient="index"))
