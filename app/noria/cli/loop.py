"""`noria loop`."""

from typing import Annotated, Any

import typer

from noria.cli.connection import connect
from noria.cli.flags import flag
from noria.cli.options import Json
from noria.cli.output import show
from noria.cli.scenes import Scene

group = typer.Typer()

_CYCLE = ("id", "trigger", "state", "version", "created_at", "reason")
_NONE = "none"


@group.command("set")
def set_loop(
    scene: Scene,
    mode: Annotated[str | None, flag("--mode", "MODE", "off, ask or automatic.")] = None,
    on: Annotated[
        list[str] | None, flag("--on", "CAUSE", "drift, accuracy, data or none. Repeat it.")
    ] = None,
    cron: Annotated[str | None, flag("--cron", "CRON", "A timetable, such as '0 3 * * 1', or none.")] = None,
    timezone: Annotated[str | None, flag("--timezone", "ZONE", "Of the timetable.")] = None,
    cool_down_hours: Annotated[float | None, flag("--cool-down-hours", "HOURS", "Between cycles.")] = None,
    labels: Annotated[int | None, flag("--labels", "N", "The most inputs to have labelled.")] = None,
    votes: Annotated[int | None, flag("--votes", "N", "How many people vote on each.")] = None,
    label_hours: Annotated[float | None, flag("--label-hours", "HOURS", "The wait for votes.")] = None,
    budget: Annotated[float | None, flag("--budget", "SECONDS", "For each search.")] = None,
    as_json: Json = False,
) -> None:
    """Switch a scene's loop on or off, or change it. What you do not name stays as it is."""
    given: dict[str, object] = {"mode": mode, "timezone": timezone, "cool_down_hours": cool_down_hours}
    given |= {"labels": labels, "votes": votes, "label_hours": label_hours, "budget": budget}
    settings = {name: value for name, value in given.items() if value is not None}
    if on:
        settings["on"] = [one for one in dict.fromkeys(on) if one != _NONE]
    if cron:
        settings["cron"] = None if cron == _NONE else cron
    _show(connect().loops.set(scene, **settings), as_json)


@group.command("show")
def show_loop(scene: Scene, as_json: Json = False) -> None:
    """Show a scene's loop, and where its latest cycle stands."""
    _show(connect().loops.get(scene), as_json)


@group.command()
def cycles(scene: Scene, as_json: Json = False) -> None:
    """Show the cycles, the newest first. `noria gate decisions` has each step."""
    show(connect().loops.cycles(scene), as_json, *_CYCLE)


@group.command()
def start(scene: Scene, as_json: Json = False) -> None:
    """Say yes to the cycle that asks, or begin one now."""
    show(connect().loops.start(scene), as_json, *_CYCLE)


@group.command()
def stop(scene: Scene, as_json: Json = False) -> None:
    """Say no to the cycle that asks, or end the one under way."""
    show(connect().loops.stop(scene), as_json, *_CYCLE)


def _show(loop: dict[str, Any], as_json: bool) -> None:
    state = ("dataset", "cycle.id", "cycle.state", "cycle.reason", "woken_by", "resting_until")
    show(loop if as_json else loop["settings"] | loop, as_json, *loop["settings"], *state)
