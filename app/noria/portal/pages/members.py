"""The pages of a workspace's people."""

from io import StringIO

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.visits import Member, MemberVisit
from noria.portal.words import N_
from noria_components.spreadsheets import write_csv
from noria_core.paging import Paging, Search
from noria_pipelines.accounts import invitations, members, roster, workspaces
from noria_pipelines.accounts.records import (
    AddedMember,
    NewInvitation,
    NewMember,
    RoleChange,
    WorkspaceChange,
)

router = APIRouter()


@router.get("/members")
def members_page(visit: Member) -> Response:
    return visit.page(
        "members/list.html", found=members.list_members(visit.context, visit.identity, visit.query(Search))
    )


@router.post("/members")
def make_member(visit: Member) -> Response:
    (added,) = members.add_members(visit.context, [visit.filled(NewMember)])
    if added.link:
        return visit.fragment("parts/secret.html", what="link", secret=added.link)
    if visit.field("service"):
        return visit.go(
            f"/accounts/{added.username}", N_("The service account is ready. Make a token for it.")
        )
    return visit.to("members", N_("The account has joined this workspace."))


@router.post("/member-imports")
def make_members(visit: Member) -> Response:
    return _imported(visit, roster.import_members(visit.context, visit.filled(roster.Roster)))


@router.post("/members/{username}")
def save_role(visit: Member, username: str) -> Response:
    members.change_role(visit.context, username, visit.filled(RoleChange).role)
    return visit.to("members", N_("Saved."))


@router.post("/members/{username}/remove")
def drop_member(visit: Member, username: str) -> Response:
    members.remove_member(visit.context, username)
    return visit.to("members", N_("The member is removed."))


@router.get("/invitations")
def invitations_page(visit: Member) -> Response:
    return visit.page(
        "members/invitations.html", found=invitations.list_invitations(visit.context, visit.query(Paging))
    )


@router.post("/invitations")
def make_invitation(visit: Member) -> Response:
    link = invitations.invite(visit.context, visit.filled(NewInvitation)).link
    return visit.fragment("parts/secret.html", what="link", secret=link)


@router.post("/invitations/{invitation_id}/revoke")
def drop_invitation(visit: Member, invitation_id: Number) -> Response:
    invitations.revoke_invitation(visit.context, invitation_id)
    return visit.to("invitations", N_("The invitation is revoked."))


@router.post("/name")
def save_workspace_name(visit: Member) -> Response:
    workspaces.rename_workspace(visit.context, visit.filled(WorkspaceChange))
    return visit.to("members", N_("Saved."))


def _imported(visit: MemberVisit, added: list[AddedMember]) -> Response:
    write_csv(table := StringIO(), [AddedMember.model_fields, *(dict(one).values() for one in added)])
    return visit.fragment("members/imported.html", added=added, table=table.getvalue())
