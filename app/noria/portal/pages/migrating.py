"""The pages for importing a model, and for inspecting, cutting and optimising a version."""

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.environments import environment_names
from noria.portal.pages.signature_form import TAKES, signature_in
from noria.portal.pages.trainings import publishes
from noria.portal.pages.visits import Member, MemberVisit
from noria_components.optimising.records import USUAL_BUDGET_S, USUAL_LOSS, method_names
from noria_components.signatures import CUSTOM
from noria_core.accounts.permissions import Permission
from noria_core.errors import Refusal
from noria_core.extensions import extension_names
from noria_core.paging import MAX_PAGE_SIZE
from noria_pipelines import kinds
from noria_pipelines.cluster.overview import cluster_codes
from noria_pipelines.datasets.catalogue import DatasetSearch, list_datasets
from noria_pipelines.datasets.records import DatasetView
from noria_pipelines.migrating import control, reading
from noria_pipelines.migrating.records import ImportRequest, InspectionQuery, OptimiseRequest
from noria_pipelines.models.versions import describe_version
from noria_pipelines.scenes.catalogue import describe_scene

router = APIRouter()
_VERSION = "/models/{name}/versions/{version}"


@router.get("/new-import")
def new_import_page(visit: Member, scene: str = "", takes: str = "") -> Response:
    visit.context.require(Permission.TRAIN)
    aim = describe_scene(visit.context, scene) if scene else None
    return visit.page(
        "migrating/import.html",
        scene=aim,
        takes=takes,
        can_take=TAKES,
        formats=extension_names("importers"),
        datasets=_datasets(visit, aim.kind if aim else None),
        environments=environment_names(visit),
        clusters=cluster_codes(visit.identity),
    )


@router.post("/new-import")
def make_import(visit: Member) -> Response:
    visit.context.require(Permission.TRAIN)
    lists = {name: visit.lines(name) for name in ("classes", "columns", "cut")}
    request = visit.filled(ImportRequest, **lists, signature=signature_in(visit), publish=publishes(visit))
    return visit.to(f"trainings/{control.import_model(visit.context, request).id}")


@router.get(_VERSION + "/optimise")
def optimise_page(visit: Member, name: str, version: Number) -> Response:
    visit.context.require(Permission.TRAIN)
    described, kind = describe_version(visit.context, name, version), describe_scene(visit.context, name).kind
    return visit.page(
        "migrating/optimise.html",
        version=described,
        methods=method_names(),
        providers=reading.providers(),
        metrics=() if kind == CUSTOM else kinds.traits(kind).metrics,
        datasets=_datasets(visit, kind),
        usual_loss=USUAL_LOSS,
        budget=USUAL_BUDGET_S,
        clusters=cluster_codes(visit.identity),
    )


@router.post(_VERSION + "/optimise")
def make_optimisation(visit: Member, name: str, version: Number) -> Response:
    return _optimise(visit, name, version, cut=[])


@router.get(_VERSION + "/inspect")
def inspection_page(visit: Member, name: str, version: Number) -> Response:
    return visit.page(
        "migrating/inspection.html",
        found=reading.inspect_version(visit.context, name, version, visit.query(InspectionQuery)),
        scene=describe_scene(visit.context, name),
        number=version,
        providers=reading.providers(),
    )


@router.post(_VERSION + "/cut")
def make_cut(visit: Member, name: str, version: Number) -> Response:
    visit.context.require(Permission.TRAIN)
    if not visit.fields("cut"):
        raise Refusal("Tick at least one output to cut at.")
    return _optimise(visit, name, version, cut=visit.fields("cut"))


def _optimise(visit: MemberVisit, name: str, version: int, cut: list[str]) -> Response:
    visit.context.require(Permission.TRAIN)
    given = {"model": name, "version": version, "methods": visit.fields("methods"), "cut": cut}
    request = visit.filled(OptimiseRequest, **given, publish=publishes(visit))
    return visit.to(f"trainings/{control.optimise_version(visit.context, request).id}")


def _datasets(visit: MemberVisit, kind: str | None) -> tuple[DatasetView, ...]:
    found = list_datasets(visit.context, DatasetSearch(page_size=MAX_PAGE_SIZE)).items
    return tuple(one for one in found if kind in (None, CUSTOM) or one.kind in (kind, None))
