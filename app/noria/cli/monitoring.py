"""`noria monitor`."""

from typing import Annotated, Any

import typer

from noria.cli import options
from noria.cli.connection import connect
from noria.cli.output import show

group = typer.Typer()

Scene = Annotated[str, typer.Argument(metavar="SCENE", help="The scene, which is also its model's name.")]
_SHOWN = (
    "model",
    "active",
    "logging",
    "window",
    "ignore",
    "addresses",
    "looked_at",
    "failure",
    "refused.calls",
)
_ALARM = ("id", "kind", "version", "created_at", "ended_at", "reason")
_WINDOW = ("version", "number", "last_at", "rows", "truths", "score", "dropped", "broken_rules", "drifted")
_NAMED = 4


@group.command()
def start(
    scene: Scene,
    window: Annotated[
        int | None, typer.Option(metavar="ROWS", help="How many are judged together: 500 at first.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="COL", help='An input to pass over. Repeatable; "" for none.')
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Watch a published model's traffic, or change how."""
    ignored = None if ignore is None else list(filter(None, ignore))
    _show(connect().monitors.start(scene, window=window, ignore=ignored), as_json)


@group.command()
def stop(scene: Scene, as_json: options.Json = False) -> None:
    """Stop watching. The windows and the log stay."""
    _show(connect().monitors.stop(scene), as_json)


@group.command()
def look(scene: Scene, as_json: options.Json = False) -> None:
    """Judge the windows that are full now, and show the open alarms."""
    _show(connect().monitors.look(scene), as_json)


@group.command("show")
def describe(scene: Scene, as_json: options.Json = False) -> None:
    """Its settings and its open alarms."""
    _show(connect().monitors.get(scene), as_json)


@group.command()
def windows(scene: Scene, as_json: options.Json = False) -> None:
    """What was found in each window, the newest first."""
    found = connect().monitors.windows(scene)
    show(found if as_json else [window | _summary(window) for window in found], as_json, *_WINDOW)


@group.command()
def alarms(scene: Scene, as_json: options.Json = False) -> None:
    """Open and past alarms."""
    show(connect().monitors.alarms(scene), as_json, *_ALARM)


@group.command()
def notify(
    scene: Scene,
    urls: Annotated[
        list[str] | None, typer.Argument(metavar="[URL]...", help="Apprise URLs, or none.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Replace the addresses of a scene's alerts. For platform admins."""
    _show(connect().monitors.notify(scene, urls or []), as_json)


def _show(monitor: dict[str, Any], as_json: bool) -> None:
    show(monitor, as_json, *_SHOWN)
    if monitor["alarms"] and not as_json:
        typer.echo()
        show(monitor["alarms"], False, *_ALARM)


def _summary(window: dict[str, Any]) -> dict[str, Any]:
    findings, accuracy = window["findings"], window["accuracy"]
    drifted = list(dict.fromkeys(shift["name"] for shift in findings["shifts"] if shift["drifted"]))
    more = f" and {len(drifted) - _NAMED} more" if len(drifted) > _NAMED else ""
    return {
        "truths": accuracy["errors"]["rows"] if accuracy else 0,
        "score": accuracy and f"{accuracy['metric']} {accuracy['value']:.4g}",
        "dropped": accuracy and accuracy["dropped"],
        "broken_rules": len(findings["violations"]),
        "drifted": ", ".join(drifted[:_NAMED]) + more,
    }
