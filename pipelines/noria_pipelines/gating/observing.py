"""What the calls and the true answers of a stage say about the new version."""

from typing import NamedTuple

from sqlalchemy import func, select

from noria_components.gating.records import Paired
from noria_components.kinds.own import own_kind
from noria_components.signatures import CUSTOM
from noria_components.tables.masking import redact
from noria_core.context import Context
from noria_core.database.tables import DailyUsage, Listing, Rollout
from noria_core.database.tables.gating import RolloutState
from noria_core.errors import Refusal
from noria_pipelines.apart import apart
from noria_pipelines.gating.records import Count, Policy, Progress
from noria_pipelines.gating.stages import level_of, next_step
from noria_pipelines.market.gateway import gateway_status, model_name
from noria_pipelines.market.interfaces import interface_in, read_manifest
from noria_pipelines.market.listings import listing_of
from noria_pipelines.market.offers import folder_of, offered_version
from noria_pipelines.predictions.reading import count_truths, sensitive_columns

# The first look comes with the truths that a stage needs, but within these bounds.
_FEWEST_TRUTHS, _MOST_TRUTHS = 20, 100


class _Look(NamedTuple):
    test: Paired | None = None
    # Of the rows whose truth came during the stage: those that were read, and those that both answered.
    read: int = 0
    compared: int = 0
    problem: str | None = None


def calls_so_far(context: Context, rollout: Rollout) -> tuple[Count, Count]:
    """Of the new version and of the previous one."""
    failed = func.sum(DailyUsage.failed)
    if _refusals_count(context, rollout):
        failed = func.sum(DailyUsage.refused + DailyUsage.failed)
    sums = select(DailyUsage.version, func.sum(DailyUsage.calls) + failed, failed)
    with context.reading() as session:
        rows = session.execute(sums.filter_by(scene_id=rollout.scene_id).group_by(DailyUsage.version)).all()
    counts = {version: Count(calls=int(calls), failed=int(failed)) for version, calls, failed in rows}
    return counts.get(rollout.version, Count()), counts.get(rollout.previous or -1, Count())


def observe(context: Context, rollout: Rollout, listing: Listing, policy: Policy, seconds: float) -> Progress:
    """Accuracy is looked at whenever the true answers have doubled, and before a stage ends."""
    progress = Progress(**rollout.progress)
    found: dict[str, object] = {"policy": policy, **_calls(context, rollout, listing, progress)}
    known = came = 0
    if not (own_kind(listing.scene.kind) or listing.scene.kind == CUSTOM):
        came = count_truths(context, rollout.scene_id, after=progress.cursor, since=rollout.since)
        known = count_truths(context, rollout.scene_id, after=progress.cursor)
        # Those that came since the last look count until the next, which precedes any step forward.
        found["truths"] = max(came - (progress.evidence.uncompared or 0), 0)
    evidence = progress.evidence.model_copy(update=found)
    ends = next_step(rollout.state, evidence, policy, seconds)
    first = min(max(policy.truths, _FEWEST_TRUTHS), _MOST_TRUTHS)
    has_doubled = known - progress.judged >= max(first, progress.judged)
    # A roll-back waits for no look, which takes a while and may fail.
    is_due = ends.state is not RolloutState.ROLLED_BACK if ends else has_doubled
    is_new = known != progress.judged
    if not (is_due and (is_new or came)):
        return progress.model_copy(update={"evidence": evidence})
    look = _look(context, rollout.id, progress.cursor)
    # A look reads only the newest rows, which then stand for the rest.
    truths = came * look.compared // max(look.read, 1)
    found = {"truths": truths, "uncompared": came - truths, "problem": look.problem}
    evidence = evidence.model_copy(update=found)
    # A look that only showed the stage to be unfinished decides nothing, and so uses up no level.
    if is_new and (has_doubled or next_step(rollout.state, evidence, policy, seconds)):
        progress = progress.model_copy(update={"judged": known, "looks": progress.looks + bool(look.test)})
        if look.test:
            evidence = evidence.model_copy(update={"test": look.test, "level": level_of(progress.looks)})
    return progress.model_copy(update={"evidence": evidence})


def _refusals_count(context: Context, rollout: Rollout) -> bool:
    """What a version with the same inputs would have refused too is the callers' fault."""
    listing = listing_of(context, rollout.scene_id)
    listed = {one.version: one for one in listing.versions} if listing else {}
    if rollout.state is not RolloutState.FULL or not {rollout.version, rollout.previous} <= listed.keys():
        return True

    def takes(number: int) -> object:
        manifest = read_manifest(folder_of(context, listed[number]))
        inputs = {one["name"]: one["type"] for one in manifest["inputs"]}
        return inputs, manifest["na"], manifest.get("head"), interface_in(manifest, number).optional

    return takes(rollout.version) != takes(rollout.previous or 0)


def _calls(context: Context, rollout: Rollout, listing: Listing, progress: Progress) -> dict[str, Count]:
    if rollout.state is RolloutState.SHADOW:
        # It is copied only calls that the live version answered, and the meter counts none of them.
        model = gateway_status(context.settings).models.get(model_name(listing))
        shadow = model.shadow if model and model.shadow and model.shadow.version == rollout.version else None
        return {"calls": Count(calls=shadow.calls, failed=shadow.errors) if shadow else Count()}
    (ours, theirs), (ours_before, theirs_before) = calls_so_far(context, rollout), progress.calls_before
    # The previous version gets no more calls once the new one is live, so then all its earlier ones count.
    is_beside = rollout.state is RolloutState.CANARY
    return {"calls": ours - ours_before, "rival_calls": theirs - theirs_before if is_beside else theirs}


@apart
def _look(context: Context, rollout_id: int, after: int) -> _Look:
    """Both versions answer each row again, whichever of them the caller got."""
    from noria_components.gating.recent import place_of
    from noria_components.runtime import load_model
    from noria_pipelines.gating.exams import NONE_COMPARABLE, live_exam, newest_truths

    rollout = context.get(Rollout, rollout_id)
    if not (rollout.since and (listing := listing_of(context, rollout.scene_id))):
        return _Look()
    try:
        listed = (offered_version(listing, number) for number in (rollout.version, rollout.previous))
        model, other = (load_model(folder_of(context, one)) for one in listed)
        calls = newest_truths(context, rollout.training, model.manifest, after)
        exam = live_exam(context, rollout.training, (model, other), calls)
        ours, theirs = exam.score(model), exam.score(other)
        if ours.scores.metric != theirs.scores.metric:
            raise Refusal(f"Only one of the two can be scored by {ours.scores.metric}.")
    except Refusal as error:
        return _Look(problem=redact(str(error), sensitive_columns(context, rollout.scene_id)))
    read = {place_of(one) for one in calls if one.truth_at and one.truth_at >= rollout.since}
    compared = len(read.intersection(exam.frame.index))
    problem = NONE_COMPARABLE if read and not compared else None
    return _Look(exam.paired(ours, theirs), len(read), compared, problem)
