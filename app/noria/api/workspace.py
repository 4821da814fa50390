"""Routes for a workspace as a whole, and for its people."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller, Number, Who
from noria_core.paging import Page, Paging, Search
from noria_pipelines.accounts import audit, invitations, members, roster, workspaces
from noria_pipelines.accounts.records import (
    AccountView,
    AddedMember,
    AuditView,
    InvitationView,
    Link,
    NewInvitation,
    NewMember,
    RoleChange,
    WorkspaceChange,
)
from noria_pipelines.dashboard import Dashboard, Period, read_dashboard

router = APIRouter(tags=["workspace"])


@router.patch("", status_code=204)
def rename_workspace(context: Caller, change: WorkspaceChange) -> None:
    workspaces.rename_workspace(context, change)


@router.get("/dashboard")
def get_dashboard(context: Caller, period: Annotated[Period, Query()]) -> Dashboard:
    return read_dashboard(context, period)


@router.get("/audit")
def workspace_audit(context: Caller, search: Annotated[Search, Query()]) -> Page[AuditView]:
    return audit.workspace_log(context, search)


@router.get("/members")
def list_members(context: Caller, identity: Who, search: Annotated[Search, Query()]) -> Page[AccountView]:
    return members.list_members(context, identity, search)


@router.post("/members", status_code=201)
def add_member(context: Caller, new: NewMember) -> AddedMember:
    return members.add_members(context, [new])[0]


@router.post("/member-imports", status_code=201)
def import_members(context: Caller, table: roster.Roster) -> list[AddedMember]:
    """Add everyone in an uploaded table or, if a row is wrong, nobody."""
    return roster.import_members(context, table)


@router.put("/members/{username}", status_code=204)
def change_role(context: Caller, username: str, change: RoleChange) -> None:
    members.change_role(context, username, change.role)


@router.delete("/members/{username}", status_code=204)
def remove_member(context: Caller, username: str) -> None:
    members.remove_member(context, username)


@router.get("/invitations")
def list_invitations(context: Caller, paging: Annotated[Paging, Query()]) -> Page[InvitationView]:
    return invitations.list_invitations(context, paging)


@router.post("/invitations", status_code=201)
def invite(context: Caller, new: NewInvitation) -> Link:
    return invitations.invite(context, new)


@router.delete("/invitations/{invitation_id}", status_code=204)
def revoke_invitation(context: Caller, invitation_id: Number) -> None:
    invitations.revoke_invitation(context, invitation_id)
