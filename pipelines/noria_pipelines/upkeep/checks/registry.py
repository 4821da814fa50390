"""Model versions against MLflow: each is registered with its files, and the right one is the champion."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion

from noria_core.context import Context
from noria_core.database.tables import Rollout, Scene, Training
from noria_core.files import staged_folder
from noria_pipelines.market.offers import is_whole
from noria_pipelines.models.versions import versions_of
from noria_pipelines.packaging.pyfunc import MODEL_FOLDER, save_pyfunc
from noria_pipelines.registry import client as registry
from noria_pipelines.registry.upkeep import rename_model
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.scenes.lookup import scene_lock
from noria_pipelines.upkeep.checks.faults import Fault

_MODEL = f"{registry.MODEL_ARTIFACT}/{MODEL_FOLDER}"


def check_registry(context: Context) -> Iterator[Fault]:
    for known in context.all(context.select(Scene).order_by(Scene.id)):
        with scene_lock(context, known.id):
            if trainings := context.all(versions_of(context, known.id)):
                with registry.connect(context) as client:
                    yield from _of_scene(context, client, context.get(Scene, known.id), trainings)


def _of_scene(
    context: Context, client: MlflowClient, scene: Scene, trainings: Sequence[Training]
) -> Iterator[Fault]:
    if stray := _stray_name(context, client, scene, trainings[0]):
        problem = f'MLflow has its model as "{stray}", from a renaming that was cut off.'
        yield Fault(scene.code, problem, "Rename it back.", partial(rename_model, context, stray, scene.code))
        return
    runs = {int(one.version): one.run_id for one in _versions(client, f"name = '{scene.code}'")}
    registered = [one for one in trainings if runs.get(one.model_version or 0) == one.mlflow_run_id]
    for training in trainings:
        subject = f"{scene.code} v{training.model_version}"
        remedy = f"Restore a backup, or run `noria models delete {scene.code} {training.model_version}`."
        if training in registered:
            yield from _of_files(context, client, training, subject, remedy)
        else:
            yield Fault(subject, "MLflow does not have this version.", remedy)
    # A rollout moves the alias and the verdict one after the other, and does so again if it is cut off.
    if registered and not context.first(context.select(Rollout).filter_by(scene_id=scene.id, ended_at=None)):
        yield from _of_alias(client, scene.code, registered)


def _versions(client: MlflowClient, which: str) -> Iterator[ModelVersion]:
    return registry.every(partial(client.search_model_versions, which))


def _stray_name(context: Context, client: MlflowClient, scene: Scene, training: Training) -> str | None:
    name = next((str(one.name) for one in _versions(client, f"run_id = '{training.mlflow_run_id}'")), None)
    return None if name is None or context.first(context.select(Scene).filter_by(code=name)) else name


def _of_files(
    context: Context, client: MlflowClient, training: Training, subject: str, remedy: str
) -> Iterator[Fault]:
    """The model lies in MLflow and in its job's folder, so each can mend the other."""
    run_id, ours = str(training.mlflow_run_id), outputs_of(context, training).model
    with tempfile.TemporaryDirectory() as scratch:
        theirs = Path(scratch, "none")
        if client.list_artifacts(run_id, _MODEL):
            theirs = Path(client.download_artifacts(run_id, _MODEL, scratch))
        match is_whole(ours), is_whole(theirs):
            case True, False:
                problem = "Its files in MLflow are missing or damaged."
                upload = partial(_upload, client, run_id, ours)
                yield Fault(subject, problem, "Upload them from its job's folder.", upload)
            case False, True:
                problem = "Its files in its job's folder are missing or damaged."
                yield Fault(subject, problem, "Copy them from MLflow.", partial(_replace, ours, theirs))
            case False, False:
                yield Fault(subject, "Its files are missing or damaged, in MLflow too.", remedy)


def _upload(client: MlflowClient, run_id: str, model: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        save_pyfunc(model, Path(scratch, registry.MODEL_ARTIFACT))
        client.log_artifacts(run_id, scratch)


def _replace(damaged: Path, whole: Path) -> None:
    with staged_folder(damaged) as draft:
        shutil.copytree(whole, draft, dirs_exist_ok=True)


def _of_alias(client: MlflowClient, code: str, trainings: Sequence[Training]) -> Iterator[Fault]:
    champion = registry.champion_number(client, code)
    if (due := due_champion(trainings, champion)) == champion:
        return
    problem = f"Its champion in MLflow is {_named(champion)}, and the gate chose {_named(due)}."
    if due:
        move = partial(client.set_registered_model_alias, code, registry.CHAMPION, str(due))
        yield Fault(code, problem, "Move the alias.", move)
    else:
        drop = partial(client.delete_registered_model_alias, code, registry.CHAMPION)
        yield Fault(code, problem, "Remove the alias.", drop)


def due_champion(trainings: Sequence[Training], champion: int | None) -> int | None:
    """Runs reach the gate in any order, so it need not be the last version that passed."""
    rivals = {
        int(one.model_version or 0): one.verdict.get("rival")
        for one in trainings
        if one.verdict and one.verdict["promoted"] and not one.verdict.get("held")
    }
    if champion is None or champion not in rivals:
        return max(rivals, default=None)
    heirs = [number for number, rival in rivals.items() if rival == champion and number > champion]
    return due_champion(trainings, max(heirs)) if heirs else champion


def _named(number: int | None) -> str:
    return f"version {number}" if number else "none"
