"""Deleting a dataset: its versions, their bytes, its contract, and the assignments that labelled it."""

import shutil

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from noria_components.tables.wording import listed
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Dataset, DatasetShare, DatasetVersion, Relay, Training
from noria_core.errors import Conflict
from noria_core.states import TrainingState
from noria_pipelines.apart import apart
from noria_pipelines.datasets.lookup import get_own_version, notes_folder
from noria_pipelines.datasets.store import DatasetStore
from noria_pipelines.features.lookup import require_no_sets
from noria_pipelines.jobs.dataset_copies import drop_unused_copies
from noria_pipelines.labelling import upkeep
from noria_pipelines.predictions.reading import keep_masks
from noria_pipelines.runs import ledger
from noria_pipelines.sources.lookup import require_no_relays


@needs(Permission.DELETE)
def delete_dataset(context: Context, name: str) -> None:
    dataset = get_own_version(context, name).dataset
    versions = select(DatasetVersion.id).filter_by(dataset_id=dataset.id)
    with context.lock(f"dataset.{dataset.code}"):
        require_no_sets(context, dataset)
        require_no_relays(context, dataset.code, Relay.dataset_id == dataset.id)
        with context.reading() as session:
            _require_unused(session, dataset)
        upkeep.drop_assignments(context, upkeep.assignments_on(context, dataset))
        with context.writing() as session:
            left = _require_unused(session, dataset)
            for scene_id in {one.scene_id for one in left}:
                keep_masks(session, scene_id)
            detached = {"ingested_id": None, "labelled_id": None}
            session.execute(update(Training).where(Training.ingested_id.in_(versions)).values(detached))
            for table in (DatasetShare, DatasetVersion):
                session.execute(delete(table).filter_by(dataset_id=dataset.id))
            session.execute(delete(Dataset).filter_by(id=dataset.id))
            # In the same transaction, since `noria gc` tells a deleted dataset from a forgotten one by it.
            session.add(context.audit_entry("dataset.deleted", dataset.code))
        # A training that never finished still has its copy of the rows.
        for folder in (
            notes_folder(context, dataset),
            *(ledger.job_shard(context, one).job.root for one in left),
        ):
            shutil.rmtree(folder, ignore_errors=True)
        drop_unused_copies(context.settings, dataset.id)
        _free_bytes(context, dataset.code)


def _require_unused(session: Session, dataset: Dataset) -> list[Training]:
    """Return the trainings that name the dataset and have made nothing of it."""
    versions = select(DatasetVersion.id).filter_by(dataset_id=dataset.id)
    trainings = list(session.scalars(select(Training).where(Training.ingested_id.in_(versions))))
    users = [one for one in trainings if one.model_version or one.state is TrainingState.TRAINING]
    ours = (one for one in users if one.workspace == dataset.workspace)
    # An import has no scene until its model is registered.
    if own := sorted({one.scene.code if one.scene else one.dag_run_id for one in ours}):
        raise Conflict(f'Models depend on "{dataset.code}": {listed(own)}. Delete their versions first.')
    if users:
        raise Conflict(
            f'A model in "{users[0].workspace}" depends on "{dataset.code}". Ask them to delete it.'
        )
    return trainings


@apart
def _free_bytes(context: Context, code: str) -> None:
    with context.lock("datasets"):
        DatasetStore(context).remove(code)
