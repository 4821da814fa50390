"""The page of a model's shelf, and the switch for faces."""

from fastapi import APIRouter, Depends, Response

from noria.portal import answer_parts
from noria.portal.pages.row_forms import filled_row, typed_values, with_files
from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.paging import Search
from noria_pipelines.market.listings import describe_listing
from noria_pipelines.shelves import entries, faces, importing
from noria_pipelines.shelves.lookup import get_section
from noria_pipelines.shelves.records import Deletion, FaceSwitch, Import, NewEntries

router = APIRouter()
_SECTION = "/services/{name}/shelf/{section}"


@router.get("/services/{name}/shelf")
@router.get(_SECTION, name="shelf_section_page")
def shelf_page(visit: Member, name: str, section: str = "") -> Response:
    shelf = entries.describe_shelf(visit.context, name)
    section = section or shelf.sections[0].name
    return visit.page(
        "capabilities/shelf.html",
        listing=describe_listing(visit.context, name),
        shelf=shelf,
        found=entries.list_entries(visit.context, name, section, visit.query(Search)),
        section=next(one for one in shelf.sections if one.name == section),
        answer_parts=answer_parts,
    )


@router.post(_SECTION, dependencies=[Depends(with_files)])
def make_shelf_entry(visit: Member, name: str, section: str) -> Response:
    visit.context.require(Permission.EDIT)
    entry = filled_row(visit, get_section(visit.context, name, section)[1].fields)
    entries.add_entries(visit.context, name, section, NewEntries(entries=[entry]))
    return visit.to(f"services/{name}/shelf/{section}", N_("The entry is added."))


@router.post(f"{_SECTION}/import")
def make_shelf_entries(visit: Member, name: str, section: str) -> Response:
    asked = visit.filled(Import, values=typed_values(visit))
    so_far = importing.import_entries(visit.context, name, section, asked)
    return visit.fragment("capabilities/imported.html", so_far=so_far)


@router.post(f"{_SECTION}/delete")
def drop_shelf_entries(visit: Member, name: str, section: str) -> Response:
    visit.context.require(Permission.EDIT)
    deletion = Deletion.parse({"ids": visit.fields("id"), "everything": visit.field("everything")})
    entries.delete_entries(visit.context, name, section, deletion)
    return visit.to(f"services/{name}/shelf/{section}", N_("Deleted."))


@router.post("/faces")
def save_face_switch(visit: Member) -> Response:
    faces.switch_faces(visit.context, FaceSwitch(enabled=bool(visit.field("enabled"))))
    return visit.to("capabilities?group=face", N_("Saved."))
