"""The cards, each with where it stands in a workspace. They are imported only when someone asks."""

from typing import TYPE_CHECKING, Any, get_args

from noria_components.capabilities.facts import Card, Group
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Scene, Training
from noria_core.paging import Page
from noria_core.states import ListingState, Made, TrainingState
from noria_pipelines.capabilities.records import CapabilityDetail, CapabilitySearch, CapabilityView, State
from noria_pipelines.market.listings import listing_of
from noria_pipelines.runs import ledger, watching
from noria_pipelines.scenes.lookup import find_scene

if TYPE_CHECKING:
    from noria_components.capabilities.records import Template


@needs(Permission.READ)
def list_capabilities(context: Context, search: CapabilitySearch) -> Page[CapabilityView]:
    from noria_components.capabilities.registry import cards

    known, text = installations(context), search.q.strip().casefold()
    views = [
        CapabilityView(**_fields(context, card, known.get(card.name, []), CapabilityView))
        for card in cards()
        if search.group in (None, card.group)
        and text in f"{card.name}\n{card.title}\n{card.summary}\n{card.group}".casefold()
    ]
    views.sort(key=lambda view: (get_args(Group).index(view.group), view.advice is not None))
    return search.among([view for view in views if search.state in (None, view.state)])


@needs(Permission.READ)
def show_capability(context: Context, name: str) -> CapabilityDetail:
    from noria_components.capabilities.records import Capability
    from noria_components.capabilities.registry import card_named

    card = card_named(name)
    fields = _fields(context, card, installations_of(context, name), CapabilityDetail)
    if isinstance(card, Capability):
        fields["weights"] = [f"{source.folder}/{file}" for source in card.weights for file in source.files]
        fields |= {"row": card.row.model_json_schema(), "answer": card.answer.model_json_schema()}
    return CapabilityDetail(**fields)


def installations(context: Context) -> dict[str, list[Training]]:
    """By capability, the latest first."""
    found: dict[str, list[Training]] = {}
    for one in context.all(
        context.select(Training).filter_by(made=Made.INSTALLED).order_by(Training.id.desc())
    ):
        found.setdefault(one.request["capability"], []).append(one)
    return found


def installations_of(context: Context, name: str) -> list[Training]:
    """Airflow is asked about one that seems to run."""
    known = installations(context).get(name, [])
    if known and known[0].state is TrainingState.TRAINING:
        watching.training_status(context, str(known[0].id))
        known[0] = context.get(Training, known[0].id)
    return known


def scene_in(known: list[Training]) -> Scene | None:
    return next((training.scene for training in known if training.scene), None)


def scene_of_template(context: Context, card: "Template") -> Scene | None:
    scene = find_scene(context, card.name)
    return scene if scene and scene.kind == card.kind else None


def published_version(context: Context, scene: Scene | None) -> int | None:
    listing = listing_of(context, scene.id) if scene else None
    return listing.live_version if listing and listing.state is ListingState.PUBLISHED else None


def _fields(context: Context, card: Card, known: list[Training], view: type[Card]) -> dict[str, Any]:
    from noria_components.capabilities.records import Template

    scene = scene_of_template(context, card) if isinstance(card, Template) else scene_in(known)
    state = {"state": State.NEEDS_DATA} if isinstance(card, Template) else _standing(context, known)
    said = {name: value for name, value in card if name in view.model_fields}
    return said | state | {"scene": scene and scene.code, "version": published_version(context, scene)}


def _standing(context: Context, known: list[Training]) -> dict[str, Any]:
    if not known:
        return {"state": State.AVAILABLE}
    latest = known[0]
    if latest.state is TrainingState.TRAINING:
        details = ledger.job_shard(context, latest).details()
        share = details["elapsed_s"] / details["budget_s"] if details else 0
        doing = details["doing"] if details else "waiting to start"
        return {"state": State.INSTALLING, "training": latest.id, "progress": round(share, 2), "doing": doing}
    if latest.failure:
        return {"state": State.FAILED, "training": latest.id, "failure": latest.failure["message"]}
    has_version = any(training.model_version for training in known)
    return {"state": State.INSTALLED if has_version else State.AVAILABLE, "training": latest.id}
