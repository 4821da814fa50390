"""The portal's chore that moves rollouts on. Whatever it is cut off in, it does again to the same effect."""

import logging
from contextlib import suppress

from sqlalchemy import select

from noria_core.context import Context, transaction
from noria_core.database.base import now
from noria_core.database.tables import Rollout, Scene, Training
from noria_core.database.tables.gating import RolloutState
from noria_core.errors import NoriaError, Refusal
from noria_core.gateway.plans import Traffic
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Settings
from noria_pipelines.gating.observing import calls_so_far, observe
from noria_pipelines.gating.policy import policy_of
from noria_pipelines.gating.records import Evidence, Progress
from noria_pipelines.gating.rollouts import move, rollout_lock
from noria_pipelines.gating.stages import NEXT, OPEN, Step, interruption, live_version, next_step
from noria_pipelines.market import publishing, traffic
from noria_pipelines.market.gateway import refresh_gateway
from noria_pipelines.market.listings import listing_of
from noria_pipelines.market.records import Publication
from noria_pipelines.market.serving_records import CanaryShare, VersionChoice
from noria_pipelines.models.versions import heir_of
from noria_pipelines.monitoring.alerts import alert
from noria_pipelines.predictions.reading import last_cursor
from noria_pipelines.registry import upkeep
from noria_pipelines.runs import ledger
from noria_pipelines.scenes.lookup import scene_lock

# At a try every two seconds, long enough for the gateway or MLflow to restart.
_MOST_TRIES = 300

log = logging.getLogger(__name__)


def tend_rollouts(settings: Settings) -> None:
    query = select(Rollout.workspace, Rollout.scene_id, Rollout.id).filter_by(ended_at=None)
    with transaction(settings, writing=False) as session:
        unsettled = session.execute(query.order_by(Rollout.id)).all()
    for workspace, scene_id, number in unsettled:
        context = Context(settings, SERVICE_USER, workspace)
        try:
            with rollout_lock(context, scene_id):
                _advance(context, context.get(Rollout, number))
        except NoriaError as error:
            log.warning("Rollout %d waits: %s", number, error)
        except Exception:
            log.exception("Rollout %d failed to move, and will be tried again.", number)


def _advance(context: Context, rollout: Rollout) -> None:
    if rollout.state in OPEN:
        rollout = _judge(context, rollout)
    if rollout.state in NEXT and rollout.since is None:
        rollout = _enter(context, rollout)
    if rollout.state not in OPEN:
        _settle(context, rollout)


def _judge(context: Context, rollout: Rollout) -> Rollout:
    listing = listing_of(context, rollout.scene_id)
    if step := interruption(rollout, listing):
        return move(context, rollout, step, Evidence())
    if not (listing and rollout.since):
        return rollout
    policy, seconds = policy_of(context, rollout.scene_id), (now() - rollout.since).total_seconds()
    progress = observe(context, rollout, listing, policy, seconds)
    rollout = _note(context, rollout, progress)
    # A look takes a while, in which a person may have acted.
    step = interruption(rollout, listing_of(context, rollout.scene_id))
    step = step or next_step(rollout.state, progress.evidence, policy, seconds)
    return move(context, rollout, step, progress.evidence) if step else rollout


def _enter(context: Context, rollout: Rollout) -> Rollout:
    progress = Progress(**rollout.progress)
    # The last look at accuracy still holds. The counts begin again.
    evidence = Evidence(rival=rollout.previous, test=progress.evidence.test, level=progress.evidence.level)
    start: dict[str, object] = {
        "evidence": evidence,
        "calls_before": calls_so_far(context, rollout),
        "tries": 0,
    }
    try:
        _direct_calls(context, rollout)
    except NoriaError as error:
        if not isinstance(error, Refusal) and progress.tries < _MOST_TRIES:
            _note(context, rollout, progress.model_copy(update={"tries": progress.tries + 1}))
            raise
        failed = Step(RolloutState.ROLLED_BACK, f"It could not be served.\n{error}")
        step = interruption(rollout, listing_of(context, rollout.scene_id)) or failed
        return move(context, rollout, step, Evidence())
    if not rollout.staged:
        return move(context, rollout, Step(RolloutState.DONE, "It is the champion."), Evidence())
    if rollout.state is RolloutState.SHADOW:
        start["cursor"] = last_cursor(context, rollout.scene_id)
    return _note(context, rollout, progress.model_copy(update=start), since=now())


def _direct_calls(context: Context, rollout: Rollout) -> None:
    name, number = context.get(Scene, rollout.scene_id).code, rollout.version
    if rollout.state is RolloutState.SHADOW:
        traffic.set_shadow(context, name, VersionChoice(version=number))
    elif rollout.state is RolloutState.CANARY:
        percent = policy_of(context, rollout.scene_id).canary_percent
        traffic.set_canary(context, name, number, CanaryShare(percent=percent))
    else:
        # The alias goes first. Were it last and failed, a second try could undo a person's roll-back.
        _crown(context, rollout)
        is_live = live_version(listing_of(context, rollout.scene_id)) == number
        if ledger.request_of(rollout.training).publish and not is_live:
            publishing.publish_version(
                context, name, Publication(version=number), while_live=rollout.previous
            )


def _settle(context: Context, rollout: Rollout) -> None:
    """Traffic first, which needs no MLflow. The version then has the alias if, and only if, it is live."""
    scene, number = context.get(Scene, rollout.scene_id), rollout.version
    if rollout.state is not RolloutState.DONE:
        if rollout.earlier_state:
            _take_back_calls(context, rollout, scene.code)
            # While the rest waits for MLflow, a person may give the version calls again.
            context.update(rollout, earlier_state=None)
        listing = listing_of(context, scene.id)
        if listing and listing.live_version == number:
            _crown(context, rollout)
        else:
            _depose(context, rollout)
    context.update(rollout, ended_at=now())
    if rollout.state is RolloutState.ROLLED_BACK:
        alert(context, scene, f"Version {number} of {scene.code} was rolled back", rollout.reason, "gate")


def _take_back_calls(context: Context, rollout: Rollout, name: str) -> None:
    is_unwanted = rollout.state is not RolloutState.ENDED
    if is_unwanted and rollout.earlier_state is RolloutState.FULL:
        with suppress(Refusal):
            publishing.roll_back(context, name, while_live=rollout.version)
    _end_trial(context, rollout)
    if is_unwanted:
        # Otherwise the alias `latest` would lead to it. It stays if a person has a use for it.
        with suppress(Refusal):
            traffic.withdraw_version(context, name, rollout.version)


def _end_trial(context: Context, rollout: Rollout) -> None:
    """Also in a closed service, which would else reopen with it. A role that a person gave it stays."""
    left, number = rollout.earlier_state, rollout.version
    with scene_lock(context, rollout.scene_id):
        if left not in NEXT or not (listing := listing_of(context, rollout.scene_id)):
            return
        before = Traffic(**listing.traffic)
        ours = None if left is RolloutState.SHADOW else number
        canary = {version: share for version, share in before.canary.items() if version != ours}
        shadow = None if before.shadow == number else before.shadow
        rest = Traffic(canary=canary, shadow=shadow, aliases=before.aliases)
        context.update(listing, traffic=rest.model_dump(mode="json", exclude_defaults=True))
        refresh_gateway(context.settings)


def _crown(context: Context, rollout: Rollout) -> None:
    with scene_lock(context, rollout.scene_id):
        training = context.get(Training, rollout.training_id)
        context.update(training, verdict=(training.verdict or {}) | {"held": False})
        upkeep.crown(context, context.get(Scene, rollout.scene_id).code, rollout.version)


def _depose(context: Context, rollout: Rollout) -> None:
    with scene_lock(context, rollout.scene_id):
        training = context.get(Training, rollout.training_id)
        if training.verdict and not training.verdict["held"]:
            heir = heir_of(context, rollout.scene_id, rollout.version)
            upkeep.depose(context, context.get(Scene, rollout.scene_id).code, rollout.version, heir)
            context.update(training, verdict=training.verdict | {"held": True})


def _note(context: Context, rollout: Rollout, progress: Progress, **more: object) -> Rollout:
    stored = progress.model_dump(mode="json")
    return context.update(rollout, progress=stored, **more) if more or stored != rollout.progress else rollout
