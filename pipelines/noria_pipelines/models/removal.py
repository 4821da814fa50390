"""Deleting a training, and with it the model version that it made."""

import shutil
from collections.abc import Sequence

from sqlalchemy import delete

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Scene, Training
from noria_core.errors import Conflict
from noria_core.states import ListingState, Move
from noria_pipelines.lineage.reproduction import drop_reproductions
from noria_pipelines.market.listings import listing_of
from noria_pipelines.market.packages import drop_packages
from noria_pipelines.market.publishing import unlist_version
from noria_pipelines.models.versions import get_version, heir_of
from noria_pipelines.moves import require_move
from noria_pipelines.predictions.reading import keep_masks
from noria_pipelines.registry import upkeep
from noria_pipelines.runs import ledger
from noria_pipelines.runs.airflow import run_of
from noria_pipelines.scenes.lookup import scene_lock


@needs(Permission.DELETE)
def delete_version(context: Context, name: str, number: int) -> None:
    delete_training(context, str(get_version(context, name, number).id))


@needs(Permission.DELETE)
def delete_training(context: Context, reference: str) -> None:
    """A version's number is never used again."""
    with scene_lock(context, ledger.get(context, reference).scene_id):
        training = ledger.get(context, reference)
        require_move(training.state, Move.DELETE)
        if training.scene and training.model_version:
            _unregister(context, training.scene, training.model_version, str(training.mlflow_run_id))
        drop_trainings(context, [training])
    subject = training.scene.code if training.scene else training.dag_run_id
    context.audit("training.deleted", subject, training=training.id, version=training.model_version)


def drop_trainings(context: Context, trainings: Sequence[Training]) -> None:
    for training in trainings:
        if training.started_at:
            # Left in Airflow, the run could be cleared, and would then make the training again.
            run_of(context, training).delete()
        with context.writing() as session:
            keep_masks(session, training.scene_id)
            session.execute(delete(Training).filter_by(id=training.id))
        shutil.rmtree(ledger.job_shard(context, training).job.root, ignore_errors=True)
        if training.scene_id and training.model_version:
            drop_reproductions(context, training)
            drop_packages(context, training.scene_id, training.model_version)


def _unregister(context: Context, scene: Scene, number: int, run_id: str) -> None:
    listing = listing_of(context, scene.id)
    if listing and listing.state is ListingState.PUBLISHED and listing.live_version == number:
        raise Conflict(
            f"Version {number} is live. Publish another, or close the service, before you delete it."
        )
    unlist_version(context, scene, number)
    upkeep.delete_version(context, scene.code, number, run_id, heir_of(context, scene.id, number))
