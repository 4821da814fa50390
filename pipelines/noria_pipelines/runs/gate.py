"""The gate step: a version becomes the champion only by beating it on the same test rows."""

from mlflow import MlflowClient

from noria_components.runtime import load_model
from noria_components.tables.schema import Goal
from noria_components.training.evaluation import evaluate
from noria_components.training.records import TrainingResult
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.errors import Refusal
from noria_core.jobs.queue import shard_of
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.packaging.pyfunc import MODEL_FOLDER
from noria_pipelines.registry import client as registry
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import Verdict


def gate(context: Context, training_id: int) -> Verdict:
    training = context.get(Training, training_id)
    code, number = ledger.scene_of(training).code, str(training.model_version)
    with context.lock(f"scene.{code}"), registry.connect(context) as client:
        champion = registry.champion_number(client, code)
        verdict = (
            Verdict(**training.verdict) if training.verdict else _judge(context, client, training, champion)
        )
        # The verdict is stored first, so a second try never has a version compete with itself.
        context.update(training, verdict=verdict.model_dump())
        if verdict.promoted and champion == verdict.rival:
            client.set_registered_model_alias(code, registry.CHAMPION, number)
        client.set_model_version_tag(code, number, "gate", "passed" if verdict.promoted else "not passed")
        client.update_model_version(code, number, description=verdict.reason)
    print(verdict.reason)
    return verdict


def _judge(context: Context, client: MlflowClient, training: Training, champion: int | None) -> Verdict:
    outputs = shard_of(context.settings.paths, context.workspace, ledger.job_key(training)).outputs
    result = TrainingResult.model_validate_json((outputs / "result.json").read_bytes())
    metric = result.test.metric
    if champion is None:
        return _verdict(None, metric, result.test.loss, result.baseline.loss, result.test.rows)
    content = load_content(context, ledger.data_of(training))
    rival = registry.get_version(client, ledger.scene_of(training).code, champion)
    with registry.downloaded(client, rival, "trained_items.txt") as file:
        seen = file.read_text(encoding="utf-8").split()
    # The champion can have met a test row only in another dataset, and must not be scored on it.
    rows = content.table.frame[(content.items["split"] == "test") & ~content.items["item"].isin(seen)]
    target = str(Goal.model_validate(training.goal).target)
    try:
        with registry.downloaded(client, rival, f"{registry.MODEL_ARTIFACT}/{MODEL_FOLDER}") as folder:
            theirs = evaluate(load_model(folder), rows, target)
    except Refusal as error:
        reason = (
            f"The champion, version {champion}, cannot be scored on these test rows, so it stays. {error}"
        )
        return Verdict(
            promoted=False,
            rival=champion,
            metric=metric,
            loss=result.test.loss,
            rival_loss=None,
            reason=reason,
        )
    ours = evaluate(load_model(outputs / "model"), rows, target)
    return _verdict(champion, metric, ours.loss, theirs.loss, ours.rows)


def _verdict(rival: int | None, metric: str, loss: float, rival_loss: float, rows: int) -> Verdict:
    promoted = loss < rival_loss
    who = "the trivial baseline" if rival is None else f"the champion, version {rival},"
    reason = (
        f"It {'beats' if promoted else 'does not beat'} {who} on {rows:,} test rows: "
        f"{metric} {loss:.4g} against {rival_loss:.4g}."
    )
    return Verdict(
        promoted=promoted, rival=rival, metric=metric, loss=loss, rival_loss=rival_loss, reason=reason
    )
