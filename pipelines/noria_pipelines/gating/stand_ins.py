"""An optimised version is not meant to be better than its source. It may take its place, within a limit."""

from noria_components.optimising.records import USUAL_LOSS, points_lost
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_pipelines.gating.records import StandIn
from noria_pipelines.gating.stages import live_version
from noria_pipelines.market.listings import listing_of
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.runs.records import Comparison


def source_in_scene(context: Context, training: Training) -> Training | None:
    source = context.get(Training, training.source_id) if training.source_id else None
    return source if source and source.scene_id == training.scene_id else None


def stand_in(
    context: Context, training: Training, champion: Training | None, with_source: Comparison | None
) -> StandIn | None:
    """Its loss is that on the gate's rows. Where they cannot tell, it is that of its report."""
    report = outputs_of(context, training).report
    if not (report and report.options) or report.cut:
        return None
    lost, limit = report.lost, report.options.allowed_loss
    ours, theirs = (with_source.ours, with_source.theirs) if with_source else (None, None)
    if ours and theirs and report.metric in ours.values and report.metric in theirs.values:
        lost = points_lost(theirs, ours, report.metric)
    source = source_in_scene(context, training)
    return StandIn(
        replaces=source.model_version if source and _leads(context, source, champion) else None,
        metric=report.metric,
        lost=lost,
        limit=USUAL_LOSS if limit is None else limit,
        misses=report.misses,
    )


def _leads(context: Context, source: Training, champion: Training | None) -> bool:
    """A champion that was optimised from the same source holds that source's place."""
    if champion and source.id in (champion.id, champion.source_id):
        return True
    return source.model_version == live_version(listing_of(context, source.scene_id))
