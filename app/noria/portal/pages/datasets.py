"""The pages of datasets."""

from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from noria.api.datasets import Compared, Version
from noria.portal.pages.visits import Member, MemberVisit
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.errors import Refusal
from noria_core.paging import MAX_PAGE_SIZE, Paging
from noria_pipelines import kinds
from noria_pipelines.datasets import adding, catalogue, contracts, previews, removal
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.records import (
    DatasetChange,
    DatasetView,
    Holds,
    NewDataset,
    NewVersion,
    Reading,
    Sharing,
)
from noria_pipelines.scenes.catalogue import describe_scene

router = APIRouter()


@router.get("/datasets")
def datasets_page(visit: Member) -> Response:
    found = catalogue.list_datasets(visit.context, visit.query(catalogue.DatasetSearch))
    return visit.page("datasets/list.html", found=found)


@router.get("/new-dataset")
def new_dataset_page(visit: Member, scene: str = "") -> Response:
    visit.context.require(Permission.EDIT)
    return visit.page("datasets/new.html", scene=describe_scene(visit.context, scene) if scene else None)


@router.post("/new-dataset/read")
def read_upload(visit: Member) -> Response:
    visit.context.require(Permission.EDIT)
    try:
        check, refusal = (
            adding.check_upload(
                visit.context, visit.field("upload"), visit.filled(Reading, **reading_of(visit))
            ),
            None,
        )
    except Refusal as error:
        check, refusal = None, str(error)
    w = f"/w/{visit.context.workspace}"
    kind = kinds.traits(visit.field("kind")) if visit.field("kind") else None
    offered = [name for name, one in kinds.all_traits().items() if bool(one.reads) == (check is None)]
    return visit.fragment(
        "datasets/columns.html",
        check=check,
        refusal=refusal,
        form=visit.form,
        w=w,
        kind=kind,
        offered=offered,
    )


@router.post("/new-dataset")
def make_dataset(visit: Member) -> Response:
    marked = {name: visit.fields(name) for name in ("drop", "sensitive")}
    kind = visit.field("kind") or visit.field("as")
    dataset = adding.create_dataset(
        visit.context, visit.filled(NewDataset, **reading_of(visit), **marked, kind=kind)
    )
    if visit.field("scene") and dataset.kind:
        query = urlencode({"scene": visit.field("scene"), "dataset": dataset.code})
        return visit.to(f"new-training?{query}", N_("The dataset is stored. Now train on it."))
    return visit.to(f"datasets/{dataset.code}", N_("The dataset is stored."))


@router.get("/datasets/{name}")
def preview_page(visit: Member, name: str, version: Version = None) -> Response:
    preview, shown = (
        previews.read_preview(visit.context, name, version),
        get_version(visit.context, name, version),
    )
    return tab_page(visit, name, "preview", version, preview=preview, labelled=shown.labelled)


@router.get("/datasets/{name}/validation")
def validation_page(visit: Member, name: str, version: Version = None) -> Response:
    report = contracts.read_validation(visit.context, name, version)
    return tab_page(
        visit,
        name,
        "validation",
        version,
        report=report,
        contract=contracts.read_contract(visit.context, name),
    )


@router.get("/datasets/{name}/versions")
def versions_page(visit: Member, name: str) -> Response:
    return tab_page(
        visit, name, "versions", found=catalogue.list_versions(visit.context, name, visit.query(Paging))
    )


@router.get("/datasets/{name}/difference")
def difference_page(visit: Member, name: str, before: Compared, after: Compared) -> Response:
    difference = previews.read_difference(visit.context, name, before, after)
    return tab_page(visit, name, "difference", difference=difference, before=before, after=after)


@router.get("/datasets/{name}/settings")
def dataset_settings_page(visit: Member, name: str) -> Response:
    return tab_page(visit, name, "settings", preview=previews.read_preview(visit.context, name))


@router.post("/datasets/{name}/versions")
def make_version(visit: Member, name: str) -> Response:
    dataset = catalogue.get_dataset(visit.context, name)
    version = adding.add_version(visit.context, name, visit.filled(NewVersion, **reading_of(visit)))
    added = version.number
    if version.broken:
        return visit.to(
            f"datasets/{dataset.code}/validation?version={added}", N_("The new version is stored.")
        )
    if added <= dataset.latest.number:
        return visit.to(
            f"datasets/{dataset.code}?version={added}", N_("This version holds that file already.")
        )
    query = urlencode({"before": dataset.latest.number, "after": added})
    return visit.to(f"datasets/{dataset.code}/difference?{query}", N_("The new version is stored."))


@router.post("/datasets/{name}/settings")
def save_dataset(visit: Member, name: str) -> Response:
    values = {"name": visit.field("name"), "description": visit.field("description")}
    change = DatasetChange.checked(values | {"sensitive": visit.fields("sensitive")})
    return visit.to(
        f"datasets/{catalogue.change_dataset(visit.context, name, change).code}/settings", N_("Saved.")
    )


@router.post("/datasets/{name}/sharing")
def save_sharing(visit: Member, name: str) -> Response:
    named = (
        visit.field("workspaces").replace(",", " ").replace("，", " ").split()
        if visit.field("with") == "named"
        else []
    )
    sharing = Sharing.checked({"all": visit.field("with") == "all", "workspaces": named})
    return visit.to(
        f"datasets/{catalogue.share_dataset(visit.context, name, sharing).code}/settings", N_("Saved.")
    )


@router.post("/datasets/{name}/contract")
def save_contract(visit: Member, name: str) -> Response:
    contracts.replace_contract(visit.context, name, visit.field("suite").replace("\r\n", "\n"))
    return visit.to(f"datasets/{name}/validation", N_("Saved."))


@router.post("/datasets/{name}/accept")
def accept_warnings(visit: Member, name: str, version: Compared) -> Response:
    contracts.accept_version(visit.context, name, version)
    return visit.to(f"datasets/{name}/validation?version={version}", N_("The rules now cover this version."))


@router.post("/datasets/{name}/delete")
def drop_dataset(visit: Member, name: str) -> Response:
    removal.delete_dataset(visit.context, name)
    return visit.to("datasets", N_("The dataset is deleted."))


def tab_page(visit: MemberVisit, name: str, tab: str, version: int | None = None, **values: Any) -> Response:
    dataset = catalogue.get_dataset(visit.context, name)
    return visit.page(
        f"datasets/{tab}.html", dataset=dataset, tab=tab, version=version or dataset.latest.number, **values
    )


def own_tables(visit: MemberVisit) -> list[DatasetView]:
    found = catalogue.list_datasets(visit.context, catalogue.DatasetSearch(page_size=MAX_PAGE_SIZE)).items
    return [one for one in found if one.holds is Holds.TABLE and one.workspace == visit.context.workspace]


def reading_of(visit: MemberVisit) -> dict[str, object]:
    types = {
        name.removeprefix("type:"): kind
        for name, kind in visit.form.items()
        if name.startswith("type:") and kind
    }
    sep = "\t" if visit.field("sep").lower() in ("tab", "\\t") else visit.field("sep")
    return {"na": visit.lines("na"), "header": visit.lines("header"), "types": types, "sep": sep}
