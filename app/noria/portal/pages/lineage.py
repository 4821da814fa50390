"""The pages of lineage: back from a version or a call, and forward from a dataset or an annotator."""

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.visits import Member, MemberVisit
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.paging import Paging
from noria_core.records import Id, Input
from noria_pipelines.lineage import backward, forward, labels, reproduction
from noria_pipelines.lineage.records import DatasetSearch, RequestLineage
from noria_pipelines.scenes.catalogue import describe_scene

router = APIRouter()


class _Asked(Input):
    version: Id | None = None
    request: str = ""
    dataset: str = ""
    annotator: str = ""


@router.get("/lineage")
def lineage_page(visit: Member) -> Response:
    visit.context.require(Permission.READ)
    asked, found = visit.query(_Asked), None
    if asked.request:
        call = backward.trace_request(visit.context, asked.request)
        return _version_page(visit, call.model, call.version if call.lineage else None, call)
    if asked.dataset:
        found = forward.affected_by_dataset(visit.context, asked.dataset, visit.query(DatasetSearch))
    elif asked.annotator:
        found = forward.affected_by_annotator(visit.context, asked.annotator, visit.query(Paging))
    return visit.page("lineage/forward.html", asked=asked, found=found)


@router.get("/scenes/{name}/lineage")
def scene_lineage_page(visit: Member, name: str) -> Response:
    scene = describe_scene(visit.context, name)
    return _version_page(
        visit, name, visit.query(_Asked).version or scene.live_version or scene.latest_version
    )


@router.post("/models/{name}/versions/{version}/reproduce")
def begin_reproduction(visit: Member, name: str, version: Number) -> Response:
    reproduction.reproduce(visit.context, name, version)
    return visit.to(f"scenes/{name}/lineage?version={version}", N_("The version is being rebuilt."))


def _version_page(
    visit: MemberVisit, name: str, number: int | None, call: RequestLineage | None = None
) -> Response:
    context = visit.context
    return visit.page(
        "lineage/version.html",
        scene=describe_scene(context, name),
        call=call,
        traced=number and backward.trace_version(context, name, number),
        found=number and labels.trace_labels(context, name, number, visit.query(Paging, page_size=10)),
    )
