"""The publish step: the champion goes on the market, or a version that is held back begins its rollout."""

from noria_core.context import Context
from noria_core.database.tables import Training
from noria_pipelines.gating.rollouts import open_rollout, rollout_of
from noria_pipelines.market.publishing import publish_version
from noria_pipelines.market.records import Publication
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import Verdict


def publish(context: Context, training_id: int) -> bool:
    """Say whether there was anything to publish."""
    training = context.get(Training, training_id)
    verdict = Verdict.model_validate(training.verdict)
    if training.published or rollout_of(context, training):
        return True
    if verdict.held:
        print(open_rollout(context, training).reason)
        return True
    if not (verdict.promoted and ledger.request_of(training).publish):
        return False
    listing = publish_version(context, ledger.scene_of(training).code, Publication())
    context.update(training, published=True)
    print(f"Version {listing.version} answers at {listing.endpoint}")
    return True
