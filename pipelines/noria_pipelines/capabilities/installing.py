"""Installing and removing. An installation is a run of `optimise_model`, as an import is."""

from contextlib import suppress
from typing import TYPE_CHECKING

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Scene, Training
from noria_core.errors import Conflict, NotFound, Refusal
from noria_core.jobs.admission import require_fit
from noria_core.names import require_code
from noria_core.states import TrainingState
from noria_pipelines.capabilities import catalogue
from noria_pipelines.capabilities.records import CapabilityDetail, Install
from noria_pipelines.datasets import uploads
from noria_pipelines.migrating.records import InstallRequest
from noria_pipelines.models.removal import drop_trainings
from noria_pipelines.runs import control, ledger
from noria_pipelines.runs.sizing import training_request
from noria_pipelines.scenes.editing import create_scene
from noria_pipelines.scenes.lookup import find_scene
from noria_pipelines.scenes.records import NewScene
from noria_pipelines.scenes.removal import delete_scene
from noria_pipelines.shelves.confinement import require_faces

if TYPE_CHECKING:
    from noria_components.capabilities.records import Capability, Template


@needs(Permission.TRAIN)
def install_capability(context: Context, name: str, install: Install) -> CapabilityDetail:
    """It returns at once, and begins nothing if the capability is published or on its way there."""
    from noria_components.capabilities.records import Template
    from noria_components.capabilities.registry import card_named

    card = card_named(name)
    if card.group == "face":
        require_faces(context)
    with context.lock(f"capability.{card.name}"):
        if isinstance(card, Template):
            _make_scene(context, card, install)
        else:
            _begin(context, card, install)
    return catalogue.show_capability(context, name)


@needs(Permission.DELETE)
def remove_capability(context: Context, name: str) -> None:
    """With its scene, and so its versions, keys and shelf. That also works once its package has gone."""
    if not (known := catalogue.installations(context).get(name)):
        view = catalogue.show_capability(context, name)
        if view.scene:
            raise Refusal(f"Its scene holds your own work. To delete that: noria scenes delete {view.scene}")
        raise NotFound(f'"{name}" is not installed in this workspace.')
    with context.lock(f"capability.{name}"):
        for training in known:
            if training.state is TrainingState.TRAINING:
                # It may have ended a moment ago.
                with suppress(Conflict):
                    control.stop_training(context, str(training.id))
        if scene := catalogue.scene_in(catalogue.installations(context).get(name, [])):
            delete_scene(context, scene.code)
        drop_trainings(context, catalogue.installations(context).get(name, []))
    context.audit("capability.removed", name)


def _begin(context: Context, card: "Capability", install: Install) -> None:
    from noria_components.capabilities.supplied import own_files

    known = catalogue.installations_of(context, card.name)
    scene, is_new = catalogue.scene_in(known), install.again or install.upload
    code = _code_for(context, card.name, scene, install.code)
    if known and known[0].state is TrainingState.TRAINING:
        if is_new:
            raise Conflict(
                f'"{card.name}" is being installed, as training {known[0].id}. Wait, or stop that.'
            )
        return
    if not is_new and catalogue.published_version(context, scene):
        return
    own_files(card, uploads.entry_of(context, install.upload) if install.upload else None)
    request = InstallRequest(capability=card.name, name=code, upload=install.upload, cpus=1)
    require_fit(context, training_request(context, request.terms()))
    drop_trainings(context, [training for training in known if not training.model_version])
    columns = {"made": request.MADE, "scene_id": scene.id if scene else None}
    training: Training = ledger.add(context, ledger.new_run_id(), request, **columns)
    context.audit("capability.installed", card.name, training=training.id, own_weights=bool(install.upload))
    control.start_training(context, str(training.id))


def _code_for(context: Context, name: str, own: Scene | None, asked: str | None) -> str:
    if own and asked not in (None, own.code):
        raise Conflict(f'"{name}" is installed as "{own.code}". To rename it, change that scene\'s code.')
    if own:
        return own.code
    if taken := find_scene(context, code := require_code(asked or name)):
        raise Conflict(
            f'The code "{code}" leads to the scene "{taken.name}" already. Choose another with --code.'
        )
    return code


def _make_scene(context: Context, card: "Template", install: Install) -> None:
    if install.upload:
        raise Refusal(f'"{card.name}" is trained from your data, and takes no weights. {card.advice}')
    if install.code or not catalogue.scene_of_template(context, card):
        classes = f" Classes: {', '.join(card.classes)}." if card.classes else ""
        description = f"{card.summary} {card.advice}{classes}"
        create_scene(
            context,
            NewScene(
                kind=card.kind, name=card.title, code=install.code or card.name, description=description
            ),
        )
