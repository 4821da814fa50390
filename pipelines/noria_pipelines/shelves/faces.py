"""The admin's switch for face capabilities."""

from contextlib import suppress

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import Workspace
from noria_core.database.tables import Batch, Listing
from noria_core.database.tables.batches import BatchState
from noria_core.errors import Conflict
from noria_pipelines.batches.control import cancel_batch
from noria_pipelines.market.publishing import close_service
from noria_pipelines.shelves.confinement import faces_enabled, is_for_faces
from noria_pipelines.shelves.records import FaceSwitch


@needs(Permission.CALL)
def get_switch(context: Context) -> FaceSwitch:
    return FaceSwitch(enabled=faces_enabled(context))


@needs(Permission.PEOPLE)
def switch_faces(context: Context, switch: FaceSwitch) -> FaceSwitch:
    """Switching off closes their services and cancels their batches. Their shelves stay."""
    if switch.enabled != faces_enabled(context):
        with context.writing() as session:
            session.get_one(Workspace, context.workspace).faces = switch.enabled
        context.audit("faces.enabled" if switch.enabled else "faces.disabled", context.workspace)
    for listing in () if switch.enabled else context.all(context.select(Listing)):
        if is_for_faces(context, listing):
            _stop(context, listing)
    return switch


def _stop(context: Context, listing: Listing) -> None:
    """What has ended already is passed over."""
    with suppress(Conflict):
        close_service(context, listing.scene.code)
    running = context.select(Batch).filter_by(scene_id=listing.scene_id, state=BatchState.RUNNING)
    for batch in context.all(running):
        with suppress(Conflict):
            cancel_batch(context, batch.id)
