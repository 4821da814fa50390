"""The pages for taking a model away."""

from typing import Any

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.visits import Member
from noria_core.accounts.permissions import Permission
from noria_core.names import qualified
from noria_core.paging import Paging
from noria_pipelines.market import exports, listings
from noria_pipelines.models import versions
from noria_pipelines.packaging.names import Format, file_name, package_name
from noria_pipelines.scenes.lookup import get_scene

router = APIRouter()


@router.get("/services/{name}/exports")
def exports_page(visit: Member, name: str) -> Response:
    context, listing = visit.context, listings.describe_listing(visit.context, name)
    builder = listing.own and context.may(Permission.READ)
    return visit.page(
        "services/exports.html",
        listing=listing,
        refusal=exports.why_not(context, name),
        found=versions.list_versions(context, listing.code, visit.query(Paging)) if builder else None,
        **_names(listing.model, listing.version),
    )


@router.get("/models/{name}/versions/{version}/export")
def version_export_page(visit: Member, name: str, version: Number) -> Response:
    visit.context.require(Permission.READ)
    versions.get_version(visit.context, name, version)
    scene = get_scene(visit.context, name)
    names = _names(qualified(scene.workspace, scene.code), version)
    return visit.page("models/export.html", scene=scene, number=version, **names)


def _names(model: str, version: int) -> dict[str, Any]:
    return {
        "package": package_name(model),
        "files": {form: file_name(model, version, form) for form in Format},
    }
