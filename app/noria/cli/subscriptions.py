"""`noria subscriptions`: asking for access to a model, and the owner's answer."""

from typing import Annotated, Any

import typer

from noria.cli.connection import connect
from noria.cli.options import Json
from noria.cli.output import Yes, confirm, show
from noria_core.errors import Refusal

group = typer.Typer()

Listed = Annotated[
    str, typer.Argument(metavar="NAME", help="The model's name: `workspace.code` for another workspace's.")
]
Subscription = Annotated[int, typer.Argument(metavar="ID", help="The subscription's id.")]
Message = Annotated[str, typer.Option(metavar="TEXT", help="For the other side to read.")]
PerMinute = Annotated[str | None, typer.Option(metavar="N", help="Calls a minute, or `none`.")]
Quota = Annotated[str | None, typer.Option(metavar="N", help="Answered calls in each period, or `none`.")]
Period = Annotated[
    str | None, typer.Option("--period", metavar="PERIOD", help="The quota's: day, month or ever.")
]

LIMITS = ("limits.per_minute", "limits.quota", "limits.period")
_FIELDS = ("id", "model", "username", "workspace", "state", "version", *LIMITS, "used", "keys")


@group.command("list")
def list_subscriptions(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Only this model's.")] = None,
    received: Annotated[
        bool, typer.Option("--received", help="Everyone's to this workspace's models.")
    ] = False,
    state: Annotated[
        str | None,
        typer.Option("--state", metavar="STATE", help="pending, active, rejected, ended or cancelled."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show your subscriptions, with their limits and their use so far."""
    show(connect().subscriptions.list(name, received=received, state=state), as_json, *_FIELDS)


@group.command("show")
def show_subscription(number: Subscription, as_json: Json = False) -> None:
    """Show a subscription, with its message and the reply."""
    _show(connect().subscriptions.get(number), as_json)


@group.command()
def add(
    name: Listed,
    version: Annotated[int | None, typer.Option(metavar="N", help="The only one. By default, all.")] = None,
    message: Message = "",
    as_json: Json = False,
) -> None:
    """Subscribe to a model or ask to, or change the version of your subscription."""
    _show(connect().subscriptions.add(name, version, message=message), as_json)


@group.command()
def cancel(number: Subscription, yes: Yes = False, as_json: Json = False) -> None:
    """Give up a subscription of your own."""
    confirm(f"Cancel subscription {number}, and revoke its keys?", yes)
    _show(connect().subscriptions.cancel(number), as_json)


@group.command()
def approve(number: Subscription, message: Message = "", as_json: Json = False) -> None:
    """Let a subscriber call the model."""
    _show(connect().subscriptions.approve(number, message), as_json)


@group.command()
def reject(number: Subscription, message: Message = "", as_json: Json = False) -> None:
    """Refuse a request."""
    _show(connect().subscriptions.reject(number, message), as_json)


@group.command()
def end(number: Subscription, message: Message = "", as_json: Json = False) -> None:
    """Stop a subscriber's keys, until you approve again."""
    _show(connect().subscriptions.end(number, message), as_json)


@group.command()
def limit(
    number: Subscription,
    per_minute: PerMinute = None,
    quota: Quota = None,
    period: Period = None,
    reset: Annotated[bool, typer.Option("--reset", help="Follow the model's terms again.")] = False,
    as_json: Json = False,
) -> None:
    """Give one subscription limits of its own. Those that are not given stay as they are."""
    changes = changed_limits(per_minute, quota, period)
    if reset == bool(changes):
        raise Refusal("Give either --reset, or any of --per-minute, --quota and --period.")
    part = connect().subscriptions
    _show(part.reset_limits(number) if reset else part.change_limits(number, **changes), as_json)


def changed_limits(per_minute: str | None, quota: str | None, period: str | None) -> dict[str, Any]:
    """The API judges the values."""
    given = {"per_minute": per_minute, "quota": quota, "period": period}
    return {
        name: None if value.lower() == "none" else value for name, value in given.items() if value is not None
    }


def _show(subscription: dict[str, Any], as_json: bool) -> None:
    show(subscription, as_json, *_FIELDS, "message", "reply")
