"""The gate step: a version becomes the champion only by beating it on the same test rows."""

from collections.abc import Callable
from dataclasses import replace

from noria_components.intake.samples import samples_of
from noria_components.kinds.media import media_kind
from noria_components.kinds.own import own_kind
from noria_components.kinds.traits import traits_of
from noria_components.runtime import Model, load_model
from noria_components.tables.items import split_names
from noria_components.tables.masking import redact
from noria_components.tables.schema import Goal
from noria_components.training.evaluation import evaluate
from noria_components.training.records import Scores, TrainingResult, TrainingSpec
from noria_core.context import Context
from noria_core.database.tables import Dataset, Training
from noria_core.errors import Refusal
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.lookup import at_home
from noria_pipelines.datasets.store import DatasetStore
from noria_pipelines.models.versions import versions_of
from noria_pipelines.registry import client as registry
from noria_pipelines.runs import ledger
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
        if training.verdict is None:
            training = context.update(training, **_judge(context, training, champion))
        verdict = Verdict.model_validate(training.verdict)
        if verdict.promoted and champion == verdict.rival:
            client.set_registered_model_alias(code, registry.CHAMPION, number)
        client.set_model_version_tag(code, number, "gate", "passed" if verdict.promoted else "not passed")
        client.update_model_version(code, number, description=verdict.reason)
    print(verdict.reason)
    return verdict


def _judge(context: Context, training: Training, champion: int | None) -> dict[str, object]:
    """The verdict, and the comparison with the previous version, which is mostly the champion too."""
    versions = versions_of(context, training.scene_id)
    previous = context.first(versions.where(Training.model_version < training.model_version))
    rivals = {
        one.model_version: one
        for one in (previous, *context.all(versions.filter_by(model_version=champion)))
        if one
    }
    outputs = ledger.job_shard(context, training).outputs
    result = TrainingResult.model_validate_json((outputs / "result.json").read_bytes())
    content = training_content(context, training) if rivals else None
    compared = {
        number: _compare(context, training, one, content, result.test)
        for number, one in rivals.items()
        if content
    }
    return {
        "verdict": _verdict(result, compared.get(champion)).model_dump(),
        "comparison": previous and compared[previous.model_version].model_dump(),
    }


def _compare(
    context: Context, training: Training, rival: Training, content: Content, like: Scores
) -> Comparison:
    shards = [ledger.job_shard(context, one) for one in (training, rival)]
    spec, number = TrainingSpec.model_validate(shards[0].spec()), int(rival.model_version or 0)
    theirs_target = Goal.model_validate(rival.goal).target
    if theirs_target != spec.target and traits_of(spec.kind).needs_target:
        return Comparison(version=number, problem=f'It predicts "{theirs_target}", and not "{spec.target}".')
    seen = (shards[1].outputs / "trained_items.txt").read_text(encoding="utf-8").split()
    # The rival must not be scored on a row that it met in training, in another dataset or split.
    is_test = ((content.items["split"] == "test") & ~content.items["item"].isin(seen)).to_numpy()
    if not is_test.any():
        return Comparison(version=number, problem="It has learned from every one of these test rows.")
    dataset = ledger.data_of(training).dataset
    content = replace(content, items=content.items.assign(split=split_names(is_test)))
    try:
        score = _scorer(context, dataset, content, spec, like)
        ours, theirs = (score(load_model(shard.outputs / "model")) for shard in shards)
    except Refusal as error:
        return Comparison(version=number, problem=redact(str(error), dataset.sensitive))
    if ours.metric != theirs.metric:
        return Comparison(version=number, problem=f"Only one of the two can be scored by {like.metric}.")
    return Comparison(version=number, ours=ours, theirs=theirs)


def _scorer(
    context: Context, dataset: Dataset, content: Content, spec: TrainingSpec, like: Scores
) -> Callable[[Model], Scores]:
    table, items = content.table, content.items
    if own := own_kind(spec.kind):
        return lambda model: own.evaluate(model, table, items, spec)
    if kind := media_kind(spec.kind):
        path_of = DatasetStore(at_home(context, dataset)).blob
        if not (tests := [one for one in samples_of(table, items, kind, path_of) if one.is_test]):
            raise Refusal("It has learned from every one of these test rows.")
        # The positive class is the training's, and not the rarest among these files.
        options = spec.options.model_copy(update={"positive": like.positive})
        return lambda model: kind.evaluate(model, tests, spec.model_copy(update={"options": options}))
    rows = table.frame[(items["split"] == "test").to_numpy()]
    return lambda model: evaluate(model, rows, spec.needed_target, like)


def _verdict(result: TrainingResult, against: Comparison | None) -> Verdict:
    floor, rival = result.baseline, "the trivial baseline"
    if result.pretrained and result.pretrained.loss < floor.loss:
        floor, rival = result.pretrained, "the pretrained reader"
    # Beating a weak champion is not enough for a reader that is worse than the one that comes built in.
    if result.pretrained and result.test.loss >= floor.loss:
        against = None
    ours, theirs = (against.ours or result.test, against.theirs) if against else (result.test, floor)
    promoted = theirs is not None and ours.loss < theirs.loss
    if against and theirs is None:
        reason = f"The champion, version {against.version}, cannot be scored on these test rows, so it stays."
        reason += f"\n{against.problem}"
    else:
        rival = f"the champion, version {against.version}," if against else rival
        losses = f"{ours.metric} {ours.value:.4g} against {theirs.value if theirs else 0:.4g}"
        reason = (
            f"It beats {rival} on {ours.rows:,} test rows: {losses}."
            if promoted
            else f"It does not beat {rival} on {ours.rows:,} test rows: {losses}."
        )
    return Verdict(
        promoted=promoted,
        rival=against.version if against else None,
        metric=ours.metric,
        loss=ours.loss,
        rival_loss=theirs.loss if theirs else None,
        reason=reason,
    )
