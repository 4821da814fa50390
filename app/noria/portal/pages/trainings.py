"""The pages of trainings."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member, MemberVisit
from noria.portal.words import N_
from noria_components.training.options import Options
from noria_core.accounts.permissions import Permission
from noria_core.paging import MAX_PAGE_SIZE, Search
from noria_pipelines import kinds
from noria_pipelines.cluster.overview import cluster_codes
from noria_pipelines.datasets.catalogue import DatasetSearch, get_dataset, list_datasets
from noria_pipelines.datasets.records import DatasetView, Holds
from noria_pipelines.features.joins import unpinned
from noria_pipelines.features.records import KINDS
from noria_pipelines.features.sets import list_feature_sets
from noria_pipelines.models.removal import delete_training
from noria_pipelines.runs import control, ledger, watching
from noria_pipelines.runs.records import DEFAULT_BUDGET_S, RunRequest
from noria_pipelines.scenes.catalogue import describe_scene

router = APIRouter()


@router.get("/trainings")
def trainings_page(visit: Member) -> Response:
    found = watching.list_trainings(visit.context, visit.query(watching.TrainingSearch))
    return visit.page("trainings/list.html", found=found)


@router.get("/new-training")
def new_training_page(
    visit: Member, scene: str = "", dataset: str = "", kind: str = "", like: str = ""
) -> Response:
    """`like` is a training whose options are offered again."""
    visit.context.require(Permission.TRAIN)
    aim = describe_scene(visit.context, scene) if scene else None
    offered = _datasets_for(visit, aim.kind if aim else None, dataset)
    free = _kinds_for(offered[0].holds if offered else Holds.TABLE)
    kind = aim.kind if aim else (offered and offered[0].kind) or (kind if kind in free else free[0])
    return visit.page(
        "trainings/new.html",
        scene=aim,
        datasets=offered,
        kind=kinds.traits(kind),
        free_kinds=free,
        given=watching.training_status(visit.context, like).options if like else Options(),
        feature_sets=list_feature_sets(visit.context, Search(page_size=MAX_PAGE_SIZE)).items
        if kind in KINDS
        else (),
        joined=unpinned(ledger.get(visit.context, like)) if like else (),
        budget=DEFAULT_BUDGET_S,
        clusters=cluster_codes(visit.identity),
    )


@router.post("/new-training")
def make_training(visit: Member) -> Response:
    lists = {name: visit.lines(name) for name in ("drop", "classes", "known", "class_weights")}
    lists["algorithms"] = [*visit.fields("algorithms"), *visit.lines("networks")]
    lists["features"] = visit.fields("features")
    request = visit.filled(RunRequest, **lists, publish=publishes(visit))
    training = control.create_training(visit.context, request, start=visit.field("start") != "later")
    return visit.to(f"trainings/{training.id}")


@router.get("/trainings/{training}")
def training_page(visit: Member, training: str) -> Response:
    return visit.page("trainings/training.html", training=watching.training_status(visit.context, training))


@router.post("/trainings/{training}/start")
def begin_training(visit: Member, training: str) -> Response:
    return visit.to(f"trainings/{control.start_training(visit.context, training).id}")


@router.post("/trainings/{training}/stop")
def halt_training(visit: Member, training: str) -> Response:
    stopped = control.stop_training(visit.context, training)
    return visit.to(f"trainings/{stopped.id}", N_("The training is stopped, and its slot is freed."))


@router.post("/trainings/{training}/close-labelling")
def end_labelling(visit: Member, training: str) -> Response:
    return visit.to(f"trainings/{control.close_labelling(visit.context, training).id}")


@router.post("/trainings/{training}/delete")
def drop_training(visit: Member, training: str) -> Response:
    delete_training(visit.context, training)
    return visit.to("trainings", N_("The training is deleted."))


def publishes(visit: MemberVisit) -> bool:
    return bool(visit.field("publish") or visit.field("rollout"))


def _kinds_for(holds: Holds) -> list[str]:
    """What a dataset that has no kind yet can serve."""
    if holds is Holds.MEDIA:
        found = kinds.all_traits().values()
        return [kind.name for medium in ("image", "audio") for kind in found if kind.reads == medium]
    return kinds.without_target() if holds is Holds.TABLE else []


def _datasets_for(visit: MemberVisit, kind: str | None, chosen: str) -> list[DatasetView]:
    """The chosen one first."""
    found = [get_dataset(visit.context, chosen)] if chosen else []
    found += list_datasets(visit.context, DatasetSearch(kind=kind, page_size=MAX_PAGE_SIZE)).items
    open_to = [holds for holds in (Holds.TABLE, Holds.MEDIA) if kind is None or kind in _kinds_for(holds)]
    if kind and open_to:
        others = list_datasets(visit.context, DatasetSearch(page_size=MAX_PAGE_SIZE)).items
        found += [one for one in others if one.kind is None]
    fitting = {one.code: one for one in found if one.kind or one.holds in open_to}
    return sorted(fitting.values(), key=lambda one: (one.code != chosen, one.kind is None))
