"""`noria gate`."""

import math
from typing import Annotated, Any

import typer

from noria.cli.connection import connect
from noria.cli.options import Json
from noria.cli.output import show
from noria_core.errors import Refusal

group = typer.Typer()

Scene = Annotated[str, typer.Argument(metavar="NAME", help="The scene's code.")]
Version = Annotated[int, typer.Argument(metavar="VERSION")]
Comment = Annotated[str, typer.Option(metavar="TEXT", help="It is kept with the decision.")]
_ROLLOUT = ("version", "previous", "state", "reason", "created_at", "ended_at")


def _option(metavar: str, text: str, panel: str = "Rollout") -> object:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel)


@group.command("show")
def show_gate(name: Scene, as_json: Json = False) -> None:
    """Show the policy, and where the latest rollout stands."""
    gate = connect().gate.get(name)
    if as_json:
        return show(gate, True)
    _print_policy(gate["policy"])
    if rollout := gate["rollout"]:
        evidence = rollout["evidence"]
        seen = evidence["calls"] | {"truths": evidence["truths"]} if evidence["calls"] else {}
        typer.echo("\nThe latest rollout")
        show(rollout | seen, False, *_ROLLOUT, *seen)
    return None


@group.command("set")
def set_policy(
    name: Scene,
    significance: Annotated[
        float | None, _option("P", "How often an equal version may pass.", "Gate")
    ] = None,
    floor: Annotated[
        list[str] | None, _option("COL[=VALUE]:LIMIT", 'Repeatable. They replace all. "" for none.', "Gate")
    ] = None,
    latency_ms: Annotated[
        float | None, _option("MS", "The most for one row. 0 for no limit.", "Gate")
    ] = None,
    approval: Annotated[
        bool | None, typer.Option(help="Whether a version waits for a person.", rich_help_panel="Gate")
    ] = None,
    calls: Annotated[int | None, _option("N", "The calls that each stage needs.")] = None,
    truths: Annotated[int | None, _option("N", "The true answers that each stage needs.")] = None,
    canary_percent: Annotated[float | None, _option("N", "The canary's part of the calls.")] = None,
    errors_percent: Annotated[float | None, _option("N", "The part of its calls that may fail.")] = None,
    stage_s: Annotated[float | None, _option("SECONDS", "The longest wait for a stage's evidence.")] = None,
    watch_s: Annotated[float | None, _option("SECONDS", "How long it is watched once it is live.")] = None,
    unproven: Annotated[str | None, _option("go-on|roll-back", "When the evidence does not come.")] = None,
    as_json: Json = False,
) -> None:
    """Change the policy. What is left out stays as it is."""
    policy: dict[str, Any] = {"significance": significance, "latency_ms": latency_ms, "approval": approval}
    policy |= {"floors": floor and list(filter(None, floor)), "calls": calls, "truths": truths}
    policy |= {"canary_percent": canary_percent, "errors_percent": errors_percent}
    policy |= {"stage_s": stage_s, "watch_s": watch_s, "unproven": unproven}
    if not all(math.isfinite(value) for value in policy.values() if isinstance(value, float)):
        raise Refusal("The policy takes only finite numbers.")
    changed = connect().gate.set(name, **policy)
    return show(changed, True) if as_json else _print_policy(changed)


def _print_policy(policy: dict[str, Any]) -> None:
    """As the options take it."""
    numbers = {name: f"{value:.10g}" for name, value in policy.items() if isinstance(value, float)}
    floors = [
        "=".join(filter(None, (one["column"], one["value"]))) + f":{one['limit']:g}"
        for one in policy["floors"]
    ]
    show(policy | numbers | {"floors": "  ".join(floors) or "none"}, False)


@group.command()
def decisions(
    name: Scene,
    version: Annotated[int | None, typer.Option(metavar="N", help="Only those about this version.")] = None,
    as_json: Json = False,
) -> None:
    """List what was decided, the newest first. The JSON has the evidence."""
    found = connect().gate.decisions(name, version=version)
    lines = found if as_json else [one | {"reason": one["reason"].replace("\n", " ")} for one in found]
    show(lines, as_json, "created_at", "version", "kind", "outcome", "created_by", "reason")


@group.command()
def approve(name: Scene, version: Version, comment: Comment = "", as_json: Json = False) -> None:
    """Let a version that waits go live."""
    show(connect().gate.approve(name, version, comment), as_json, *_ROLLOUT)


@group.command()
def reject(name: Scene, version: Version, comment: Comment = "", as_json: Json = False) -> None:
    """Refuse a version that waits, or roll it back from any stage."""
    show(connect().gate.reject(name, version, comment), as_json, *_ROLLOUT)
