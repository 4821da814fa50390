"""Opening a rollout, approving it and stopping it. Each only stores a state, which `tending` carries out."""

from filelock import FileLock

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Rollout, Training
from noria_core.database.tables.gating import DecisionKind, RolloutState
from noria_core.errors import Conflict, NotFound
from noria_core.states import ListingType
from noria_pipelines.gating.decisions import decision
from noria_pipelines.gating.policy import policy_of
from noria_pipelines.gating.records import Evidence, GateView, Progress, Remark, RolloutView
from noria_pipelines.gating.stages import OPEN, Step, live_version
from noria_pipelines.market.listings import listing_of
from noria_pipelines.monitoring.alerts import alert
from noria_pipelines.runs import ledger
from noria_pipelines.scenes.lookup import get_scene


@needs(Permission.READ)
def describe_gate(context: Context, name: str) -> GateView:
    scene = get_scene(context, name)
    rollouts = context.select(Rollout).filter_by(scene_id=scene.id).order_by(Rollout.id.desc())
    latest = context.first(rollouts)
    return GateView(policy=policy_of(context, scene.id), rollout=_view(latest) if latest else None)


def rollout_of(context: Context, training: Training) -> RolloutView | None:
    rollout = context.first(context.select(Rollout).filter_by(training_id=training.id))
    return _view(rollout) if rollout else None


def is_staged(context: Context, training: Training) -> bool:
    """A first version, or one that is downloaded, has no calls to be tried on."""
    request, listing = ledger.request_of(training), listing_of(context, training.scene_id)
    return bool(request.rollout and request.publish and listing and listing.type is ListingType.API)


def open_rollout(context: Context, training: Training) -> RolloutView:
    scene, number = ledger.scene_of(training), int(training.model_version or 0)
    with rollout_lock(context, scene.id):
        if found := rollout_of(context, training):
            return found
        staged = is_staged(context, training)
        step = Step(_first_stage(staged), "It has passed the gate.")
        if policy_of(context, scene.id).approval:
            step = Step(RolloutState.WAITING, "It has passed the gate, and waits for approval.")
        _replace_others(context, scene.id, number, step.state)
        previous = live_version(listing_of(context, scene.id))
        place = {"workspace": context.workspace, "scene_id": scene.id, "training_id": training.id}
        rollout = Rollout(**place, version=number, previous=previous, staged=staged, **step._asdict())
        with context.writing() as session:
            session.add_all([rollout, decision(context, scene.id, DecisionKind.ROLLOUT, *step, {}, number)])
    if step.state is RolloutState.WAITING:
        title = f"Version {number} of {scene.code} waits for approval"
        alert(context, scene, title, (training.verdict or {})["reason"], "gate")
    return _view(rollout)


@needs(Permission.PUBLISH)
def approve(context: Context, name: str, number: int, remark: Remark) -> RolloutView:
    """It returns at once. The version then goes live, in stages if its run asked for that."""
    scene = get_scene(context, name)
    with rollout_lock(context, scene.id):
        rollout = _get(context, scene.id, number)
        if rollout.state not in (*OPEN, RolloutState.DONE):
            raise _over(rollout)
        if rollout.state is RolloutState.WAITING:
            step = Step(_first_stage(rollout.staged), "A person approved it.")
            _replace_others(context, scene.id, number, step.state)
            rollout = move(context, rollout, step, Evidence(comment=remark.comment), "approved")
            context.audit("gate.approved", scene.code, version=number)
    return _view(rollout)


@needs(Permission.PUBLISH)
def reject(context: Context, name: str, number: int, remark: Remark) -> RolloutView:
    """Refuses approval, or rolls back from any stage."""
    scene = get_scene(context, name)
    with rollout_lock(context, scene.id):
        rollout = _get(context, scene.id, number)
        if rollout.state not in (*OPEN, RolloutState.REJECTED):
            raise _over(rollout)
        if rollout.state in OPEN:
            step = Step(RolloutState.REJECTED, "A person rejected it.")
            rollout = move(context, rollout, step, Evidence(comment=remark.comment), "rejected")
            context.audit("gate.rejected", scene.code, version=number)
    return _view(rollout)


def move(
    context: Context, rollout: Rollout, step: Step, evidence: Evidence, answer: str | None = None
) -> Rollout:
    """The caller holds the lock. `answer` is a person's."""
    kind, outcome = (DecisionKind.APPROVAL, answer) if answer else (DecisionKind.ROLLOUT, step.state)
    with context.writing() as session:
        stored = session.get_one(Rollout, rollout.id)
        stored.earlier_state, stored.since = rollout.state, None
        stored.state, stored.reason = step
        session.add(
            decision(context, rollout.scene_id, kind, outcome, step.reason, evidence, rollout.version)
        )
    return context.get(Rollout, rollout.id)


def rollout_lock(context: Context, scene_id: int) -> FileLock:
    """Taken before the scene's lock, and never after it."""
    return context.lock(f"rollouts.{scene_id}")


def _first_stage(staged: bool) -> RolloutState:
    return RolloutState.SHADOW if staged else RolloutState.FULL


def _replace_others(context: Context, scene_id: int, number: int, state: RolloutState) -> None:
    """One that only waits does not yet end the watch over another."""
    states = (state,) if state is RolloutState.WAITING else OPEN
    others = context.select(Rollout).filter_by(scene_id=scene_id).where(Rollout.version != number)
    for other in context.all(others.where(Rollout.state.in_(states))):
        move(context, other, Step(RolloutState.ENDED, f"Version {number} took its place."), Evidence())


def _get(context: Context, scene_id: int, number: int) -> Rollout:
    if rollout := context.first(context.select(Rollout).filter_by(scene_id=scene_id, version=number)):
        return rollout
    raise NotFound(f"Version {number} does not wait for approval, and has no rollout.")


def _over(rollout: Rollout) -> Conflict:
    return Conflict(
        f"The rollout of version {rollout.version} is over. Publish or roll back by hand instead."
    )


def _view(rollout: Rollout) -> RolloutView:
    shown = {name: getattr(rollout, name) for name in RolloutView.model_fields if name != "evidence"}
    return RolloutView(**shown, evidence=Progress(**rollout.progress).evidence)
