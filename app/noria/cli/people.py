"""`noria workspaces`, `members`, `accounts` and `tokens`."""

from pathlib import Path
from typing import Annotated

import typer

from noria.cli.connection import connect
from noria.cli.options import Json, NewName
from noria.cli.output import Search, show
from noria.cli.table_options import Encoding

workspaces = typer.Typer()
members = typer.Typer()
accounts = typer.Typer()
tokens = typer.Typer()

Code = Annotated[str, typer.Argument(metavar="CODE")]
User = Annotated[str, typer.Argument(metavar="USER")]
Number = Annotated[int, typer.Argument(metavar="ID")]
Role = Annotated[
    str,
    typer.Argument(
        metavar="ROLE", help="consumer, annotator, reviewer, developer, project-admin or workspace-admin."
    ),
]
Holder = Annotated[str, typer.Option("--user", metavar="USER", help="A service account. By default, you.")]
_ACCOUNT = ("username", "name", "roles", "service", "active", "platform_admin", "signed_in_at")


@workspaces.command("list")
def list_workspaces(as_json: Json = False) -> None:
    """Show your workspaces. NORIA_WORKSPACE chooses the one that commands act in."""
    show(connect().workspaces.list(), as_json, "code", "name", "role")


@workspaces.command("new")
def new_workspace(code: Code, name: NewName = None, as_json: Json = False) -> None:
    """Make a workspace."""
    show(connect().workspaces.create(code, name), as_json, "code", "name")


@workspaces.command()
def rename(code: Code, name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Change a workspace's name. Its code stays."""
    connect().workspaces.rename(code, name)


@workspaces.command()
def dashboard(
    days: Annotated[int, typer.Option(metavar="N", help="The period.")] = 7, as_json: Json = False
) -> None:
    """Show the workspace's totals."""
    figures = (
        "building.scenes",
        "building.models",
        "serving.published",
        "building.publish_rate",
        "serving.calls",
    )
    show(connect().dashboard(days), as_json, *figures, "building.trainings", "labelling.running")


@workspaces.command()
def audit(
    search: Search = None,
    platform: Annotated[bool, typer.Option("--platform", help="Of all workspaces and accounts.")] = False,
    as_json: Json = False,
) -> None:
    """Show who changed what."""
    show(
        connect().audit(search, platform=platform),
        as_json,
        "created_at",
        "actor",
        "action",
        "subject",
        "details",
    )


@members.command("list")
def list_members(search: Search = None, as_json: Json = False) -> None:
    """Show the workspace's members."""
    show(connect().members.list(search), as_json, *_ACCOUNT)


@members.command()
def add(
    user: User,
    role: Role,
    name: NewName = None,
    email: Annotated[str | None, typer.Option(metavar="ADDRESS", help="For OpenID Connect.")] = None,
    service: Annotated[bool, typer.Option("--service", help="An account for a program.")] = False,
    as_json: Json = False,
) -> None:
    """Add an account to the workspace. A new person gets a link that sets their password."""
    show(connect().members.add(user, role, name=name, email=email, service=service), as_json)


@members.command("import")
def import_members(
    table: Annotated[
        Path, typer.Argument(metavar="FILE", help="With username and role, and perhaps name and email.")
    ],
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Add everyone in a table or, if a row is wrong, nobody."""
    show(connect().members.add_all(table, encoding=encoding), as_json, "username", "role", "link")


@members.command("set-role")
def set_role(user: User, role: Role) -> None:
    """Change a member's role."""
    connect().members.set_role(user, role)


@members.command()
def remove(user: User) -> None:
    """Take a member out of the workspace. Their work stays."""
    connect().members.remove(user)


@members.command()
def invite(name: Annotated[str, typer.Argument(metavar="NAME")], role: Role, as_json: Json = False) -> None:
    """Make a link with which one person joins."""
    show(connect().members.invite(name, role), as_json)


@members.command()
def invitations(as_json: Json = False) -> None:
    """Show the invitations that are still open."""
    show(connect().members.invitations(), as_json, "id", "name", "role", "created_by", "expires_at")


@members.command("revoke-invitation")
def revoke_invitation(number: Number) -> None:
    """Stop an invitation from working."""
    connect().members.revoke_invitation(number)


@accounts.command("list")
def list_accounts(search: Search = None, as_json: Json = False) -> None:
    """Show every account of the platform."""
    show(connect().accounts.list(search), as_json, *_ACCOUNT)


@accounts.command("show")
def show_account(user: User = "me", as_json: Json = False) -> None:
    """Show an account: by default, the one that you act as."""
    show(connect().accounts.get(user), as_json, *_ACCOUNT)


@accounts.command()
def edit(
    user: User,
    name: NewName = None,
    active: Annotated[
        bool | None, typer.Option("--activate/--deactivate", help="Whether it can be used.")
    ] = None,
    admin: Annotated[
        bool | None, typer.Option("--platform-admin/--no-platform-admin", help="All rights, everywhere.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Change an account."""
    show(connect().accounts.change(user, name=name, active=active, platform_admin=admin), as_json, *_ACCOUNT)


@accounts.command("reset-link")
def reset_link(user: User, as_json: Json = False) -> None:
    """Make a link that sets an account's password."""
    show(connect().accounts.reset_link(user), as_json, "link", "expires_at")


@tokens.command("list")
def list_tokens(user: Holder = "me", as_json: Json = False) -> None:
    """Show the tokens that still hold."""
    show(connect().accounts.tokens(user), as_json, "id", "name", "created_at", "expires_at")


@tokens.command("new")
def new_token(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What it is for.")],
    user: Holder = "me",
    days: Annotated[int, typer.Option(metavar="N", help="How long it holds.")] = 90,
    as_json: Json = False,
) -> None:
    """Make a token. It is shown this once."""
    show(connect().accounts.new_token(name, user, days=days), as_json, "id", "token", "expires_at")


@tokens.command()
def revoke(number: Number, user: Holder = "me") -> None:
    """Stop a token from working."""
    connect().accounts.revoke_token(number, user)
