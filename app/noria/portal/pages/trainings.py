"""The pages of trainings."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.paging import MAX_PAGE_SIZE
from noria_pipelines.cluster.overview import cluster_codes
from noria_pipelines.datasets.catalogue import DatasetSearch, get_dataset, list_datasets
from noria_pipelines.models.removal import delete_training
from noria_pipelines.runs import control, watching
from noria_pipelines.runs.records import DEFAULT_BUDGET_S, RunRequest
from noria_pipelines.scenes.catalogue import describe_scene

router = APIRouter()


@router.get("/trainings")
def trainings_page(visit: Member) -> Response:
    found = watching.list_trainings(visit.context, visit.query(watching.TrainingSearch))
    return visit.page("trainings/list.html", found=found)


@router.get("/new-training")
def new_training_page(visit: Member, scene: str = "", dataset: str = "") -> Response:
    visit.context.require(Permission.TRAIN)
    aim = describe_scene(visit.context, scene) if scene else None
    search = DatasetSearch(kind=aim.kind if aim else None, page_size=MAX_PAGE_SIZE)
    chosen = [get_dataset(visit.context, dataset)] if dataset else []
    offered = {one.code: one for one in (*chosen, *list_datasets(visit.context, search).items) if one.kind}
    return visit.page(
        "trainings/new.html",
        scene=aim,
        datasets=list(offered.values()),
        budget=DEFAULT_BUDGET_S,
        clusters=cluster_codes(visit.identity),
    )


@router.post("/new-training")
def make_training(visit: Member) -> Response:
    lists = {name: visit.lines(name) for name in ("drop", "classes")}
    request = visit.filled(RunRequest, **lists, publish=bool(visit.field("publish")))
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
