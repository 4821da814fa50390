"""The gate step: a version becomes the champion by beating it beyond chance, or as its stand-in."""

from noria_components.gating.floors import check_floor
from noria_components.kinds.traits import traits_of
from noria_components.runtime import load_model
from noria_components.tables.masking import redact
from noria_components.tables.schema import Goal
from noria_components.training.latency import row_ms
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.database.tables.gating import DecisionKind
from noria_core.environments.guests import GuestFailed
from noria_core.errors import Refusal
from noria_core.states import Made
from noria_pipelines.datasets.content import Content
from noria_pipelines.gating.decisions import decision
from noria_pipelines.gating.exams import gate_exam
from noria_pipelines.gating.policy import policy_of
from noria_pipelines.gating.records import Evidence, Policy
from noria_pipelines.gating.rollouts import is_staged
from noria_pipelines.gating.stand_ins import source_in_scene, stand_in
from noria_pipelines.gating.verdicts import unscored_verdict, verdict_on
from noria_pipelines.models.versions import versions_of
from noria_pipelines.registry import client as registry
from noria_pipelines.runs import ledger
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.runs.records import Comparison, Verdict
from noria_pipelines.runs.train import training_content
from noria_pipelines.scenes.lookup import scene_lock


def gate(context: Context, training_id: int) -> Verdict:
    with (
        scene_lock(context, context.get(Training, training_id).scene_id),
        registry.connect(context) as client,
    ):
        training = context.get(Training, training_id)
        code, number = ledger.scene_of(training).code, str(training.model_version)
        champion = registry.champion_number(client, code)
        # The verdict is stored first, so a second try never has a version compete with itself.
        verdict = Verdict(**training.verdict) if training.verdict else judge(context, training, champion)
        if verdict.promoted and not verdict.held and champion == verdict.rival:
            client.set_registered_model_alias(code, registry.CHAMPION, number)
        client.set_model_version_tag(code, number, "gate", "passed" if verdict.promoted else "not passed")
        client.update_model_version(code, number, description=verdict.reason)
    print(verdict.reason)
    return verdict


def judge(context: Context, training: Training, champion: int | None) -> Verdict:
    """Stores it with its evidence, and the comparison with the previous version, mostly the champion too."""
    scene, versions = ledger.scene_of(training), versions_of(context, training.scene_id)
    policy, holder = policy_of(context, scene.id), context.first(versions.filter_by(model_version=champion))
    if result := outputs_of(context, training).result:
        against, evidence, comparison = _on_rows(context, training, holder, policy)
        verdict = verdict_on(result, against, evidence, policy)
    else:
        evidence, comparison = _without_rows(context, training, holder, policy), None
        verdict = unscored_verdict(champion, evidence, policy, training.made is Made.INSTALLED)
    if verdict.promoted and (policy.approval or is_staged(context, training)):
        waits = "\nIt needs a person's approval." if policy.approval else ""
        verdict = verdict.model_copy(update={"held": True, "reason": verdict.reason + waits})
    outcome, number = "passed" if verdict.promoted else "not-passed", training.model_version
    with context.writing() as session:
        stored = session.get_one(Training, training.id)
        stored.verdict = verdict.model_dump()
        stored.comparison = comparison.model_dump() if comparison else None
        session.add(decision(context, scene.id, DecisionKind.GATE, outcome, verdict.reason, evidence, number))
    return verdict


def _on_rows(
    context: Context, training: Training, holder: Training | None, policy: Policy
) -> tuple[Comparison | None, Evidence, Comparison | None]:
    """The comparison with the champion, its evidence, and the comparison with the previous version."""
    earlier = versions_of(context, training.scene_id).where(Training.model_version < training.model_version)
    previous, source = context.first(earlier), source_in_scene(context, training)
    # With no champion, a version meets itself, which gives the rows for its floors and its latency.
    alone = training if not holder and (policy.floors or policy.latency_ms) else None
    rivals = {one.id: one for one in (previous, holder, source, alone) if one}
    content = training_content(context, training) if rivals else None
    compared = {
        key: _compare(context, training, one, content, policy) for key, one in rivals.items() if content
    }
    against, evidence = compared[holder.id] if holder else (None, Evidence(policy=policy))
    if alone:
        evidence = compared[alone.id][1].model_copy(update=dict.fromkeys(("rival", "test", "level")))
    swap = stand_in(context, training, holder, compared[source.id][0] if source else None)
    # No p-value decides whether it takes its source's place.
    found = {"stand_in": swap} | ({"level": None} if swap and swap.replaces else {})
    return against, evidence.model_copy(update=found), compared[previous.id][0] if previous else None


def _without_rows(context: Context, training: Training, holder: Training | None, policy: Policy) -> Evidence:
    model = load_model(outputs_of(context, training).model) if policy.latency_ms else None
    return Evidence(
        rival=holder.model_version if holder else None,
        latency_ms=row_ms(model, [dict(model.manifest.example)]) if model else None,
        stand_in=stand_in(context, training, holder, None),
        policy=policy,
    )


def _compare(
    context: Context, training: Training, rival: Training, content: Content, policy: Policy
) -> tuple[Comparison, Evidence]:
    number, goal = int(rival.model_version or 0), Goal.model_validate(training.goal)
    folders = [outputs_of(context, one).model for one in (training, rival)]
    try:
        model, other = map(load_model, folders)
        theirs_target = Goal.model_validate(rival.goal).target
        if theirs_target not in (None, goal.target) and traits_of(model.manifest.kind).needs_target:
            raise Refusal(f'It predicts "{theirs_target}", and not "{goal.target}".')
        exam = gate_exam(context, (training, rival), (model, other), content)
        ours, theirs = exam.score(model), exam.score(other)
        if ours.scores.metric != theirs.scores.metric:
            raise Refusal(f"Only one of the two can be scored by {ours.scores.metric}.")
    except (Refusal, GuestFailed) as error:
        problem = redact(str(error), ledger.sensitive_of(training))
        return Comparison(version=number, problem=problem), Evidence(rival=number, policy=policy)
    checks = (check_floor(floor, ours, exam.frame, goal.target) for floor in policy.floors)
    return Comparison(version=number, ours=ours.scores, theirs=theirs.scores), Evidence(
        rival=number,
        test=exam.paired(ours, theirs),
        level=policy.significance,
        logged_rows=len(exam.arrivals),
        floors=tuple(check for some in checks for check in some),
        latency_ms=row_ms(model, exam.calls(model.manifest)) if policy.latency_ms else None,
        policy=policy,
    )
