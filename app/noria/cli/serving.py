"""`noria serving`."""

import math
from typing import Annotated, Any

import typer

from noria.cli.connection import connect
from noria.cli.hours import read_hours
from noria.cli.options import Json
from noria.cli.output import Search, show
from noria.cli.serving_output import show_model, show_overview
from noria_core.errors import Refusal

group = typer.Typer()

Model = Annotated[str, typer.Argument(metavar="NAME", help="The model's name.")]
Version = Annotated[int, typer.Argument(metavar="VERSION")]
AnyVersion = Annotated[int | None, typer.Argument(metavar="VERSION")]
End = Annotated[bool, typer.Option("--end", help="End it. The version still answers by its number.")]


@group.command()
def status(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="One model, in detail.")] = None,
    search: Search = None,
    tier: Annotated[str | None, typer.Option(metavar="NAME", help="Only the cold, warm or hot.")] = None,
    as_json: Json = False,
) -> None:
    """Show tiers, memory, lanes, traffic and problems."""
    if name is not None:
        return _show(connect().serving.status(name), as_json)
    overview = connect().serving.overview(search, tier=tier)
    return show(overview, True) if as_json else show_overview(overview)


@group.command()
def serve(name: Model, version: Version, as_json: Json = False) -> None:
    """Let one more version answer the calls that name it."""
    _show(connect().serving.serve(name, version), as_json)


@group.command()
def withdraw(name: Model, version: Version, as_json: Json = False) -> None:
    """Stop serving a version. It stays in the registry."""
    _show(connect().serving.withdraw(name, version), as_json)


@group.command()
def canary(
    name: Model,
    version: Version,
    percent: Annotated[float | None, typer.Option(metavar="N", help="Of the calls that name none.")] = None,
    end: End = False,
    as_json: Json = False,
) -> None:
    """Give a version a part of the calls."""
    _require_one(percent, end, "--percent or --end")
    _require_finite(percent, "--percent")
    serving = connect().serving
    _show(
        serving.end_canary(name, version) if percent is None else serving.canary(name, version, percent),
        as_json,
    )


@group.command()
def shadow(name: Model, version: AnyVersion = None, end: End = False, as_json: Json = False) -> None:
    """Give a version a copy of the calls, and compare its answers."""
    _require_one(version, end, "a version or --end")
    serving = connect().serving
    _show(serving.end_shadow(name) if version is None else serving.shadow(name, version), as_json)


@group.command()
def alias(
    name: Model,
    word: Annotated[str, typer.Argument(metavar="ALIAS", help="Such as stable.")],
    version: AnyVersion = None,
    remove: Annotated[bool, typer.Option("--remove", help="Calls that name it will be refused.")] = False,
    as_json: Json = False,
) -> None:
    """Name a version, or move a name to another."""
    _require_one(version, remove, "a version or --remove")
    serving = connect().serving
    _show(
        serving.remove_alias(name, word) if version is None else serving.alias(name, word, version), as_json
    )


@group.command()
def promote(name: Model, version: AnyVersion = None, as_json: Json = False) -> None:
    """Make a version live: by default the only canary, or else the shadow.

    `noria models roll-back` undoes it.
    """
    _show(connect().serving.promote(name, version), as_json)


@group.command()
def load(name: Model, as_json: Json = False) -> None:
    """Load a model now, and never evict it."""
    _show(connect().serving.place(name, loading="loaded"), as_json)


@group.command()
def unload(name: Model, as_json: Json = False) -> None:
    """Free a model's memory, and refuse its calls."""
    _show(connect().serving.place(name, loading="unloaded"), as_json)


@group.command("on-demand")
def on_demand(name: Model, as_json: Json = False) -> None:
    """Load a model when it is called, and evict it when others need the memory."""
    _show(connect().serving.place(name, loading="on-demand"), as_json)


@group.command()
def timetable(
    name: Model,
    hours: Annotated[
        list[str], typer.Argument(metavar="HOURS...", help='Each in quotes, such as "mon-fri 08:00-20:00".')
    ],
    timezone: Annotated[str | None, typer.Option(metavar="NAME", help="Such as Asia/Shanghai.")] = None,
    as_json: Json = False,
) -> None:
    """Keep a model loaded in these hours, and unloaded outside them."""
    table = [_hours(one) for one in hours]
    _show(connect().serving.place(name, timetable=table, timezone=timezone), as_json)


@group.command()
def lanes(
    name: Model,
    pin: Annotated[int | None, typer.Option(metavar="N", help="It has so many even when quiet.")] = None,
    most: Annotated[int | None, typer.Option(metavar="N", help="With 0 it always shares a lane.")] = None,
    cpus: Annotated[float | None, typer.Option(metavar="N", help="Cores for each lane.")] = None,
    gpu: Annotated[bool | None, typer.Option("--gpu/--no-gpu", help="Use a share of a GPU, if any.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="CODE", help="Where the lanes run.")] = None,
    as_json: Json = False,
) -> None:
    """Pin and limit a model's own lanes."""
    _require_finite(cpus, "--cpus")
    serving = connect().serving
    _show(
        serving.place(name, fewest_lanes=pin, most_lanes=most, cpus=cpus, gpu=gpu, cluster=cluster), as_json
    )


def _require_one(value: object, switch: bool, choice: str) -> None:
    if (value is not None) == switch:
        raise Refusal(f"Give either {choice}.")


def _require_finite(number: float | None, option: str) -> None:
    """JSON cannot carry the others."""
    if number is not None and not math.isfinite(number):
        raise Refusal(f"{option} takes a number, and not {number}.")


def _hours(text: str) -> dict[str, Any]:
    if hours := read_hours(text):
        return hours
    raise Refusal(
        f'"{text}" does not give hours. Write days and times, in quotes: "mon-fri,sun 08:00-20:00".'
    )


def _show(model: dict[str, Any], as_json: bool) -> None:
    return show(model, True) if as_json else show_model(model)
