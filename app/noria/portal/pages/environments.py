"""The page of a workspace's named environments."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member, MemberVisit
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.paging import MAX_PAGE_SIZE, Search
from noria_pipelines.environments import catalogue
from noria_pipelines.environments.records import NewEnvironment

router = APIRouter(prefix="/environments")


@router.get("")
def environments_page(visit: Member) -> Response:
    found = catalogue.list_environments(visit.context, visit.query(Search))
    return visit.page("jobs/environments.html", found=found)


@router.post("")
def make_environment(visit: Member) -> Response:
    visit.context.require(Permission.SCRIPT)
    catalogue.create_environment(visit.context, visit.filled(NewEnvironment))
    return visit.to(
        "environments", N_("Its releases are pinned. Each node builds it when it first needs it.")
    )


@router.post("/{name}/delete")
def drop_environment(visit: Member, name: str) -> Response:
    catalogue.delete_environment(visit.context, name)
    return visit.to("environments", N_("The environment is deleted."))


def environment_names(visit: MemberVisit) -> list[str]:
    return [
        one.name for one in catalogue.list_environments(visit.context, Search(page_size=MAX_PAGE_SIZE)).items
    ]
