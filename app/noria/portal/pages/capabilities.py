"""The ready-made capabilities: their cards, and installing and removing them."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_components.capabilities.forms import fields_in
from noria_core.paging import MAX_PAGE_SIZE
from noria_pipelines.capabilities import catalogue, installing
from noria_pipelines.capabilities.records import CapabilitySearch, Install
from noria_pipelines.shelves.confinement import faces_enabled

router = APIRouter(prefix="/capabilities")


@router.get("")
def capabilities_page(visit: Member) -> Response:
    search = visit.query(CapabilitySearch, page_size=MAX_PAGE_SIZE)
    found = catalogue.list_capabilities(visit.context, search)
    return visit.page("capabilities/list.html", found=found, faces=faces_enabled(visit.context))


@router.get("/{name}")
def capability_page(visit: Member, name: str) -> Response:
    card = catalogue.show_capability(visit.context, name)
    return visit.page(
        "capabilities/capability.html",
        card=card,
        fields=fields_in(card.row or {}),
        faces=faces_enabled(visit.context),
    )


@router.post("/{name}/install")
def make_installation(visit: Member, name: str) -> Response:
    card = installing.install_capability(visit.context, name, visit.filled(Install))
    if card.advice:
        return visit.to(f"scenes/{card.scene}", N_("The scene is ready. Add your data to train it."))
    return visit.to(f"capabilities/{card.name}")


@router.post("/{name}/remove")
def drop_capability(visit: Member, name: str) -> Response:
    installing.remove_capability(visit.context, name)
    return visit.to("capabilities", N_("The capability is removed."))
