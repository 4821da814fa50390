"""`noria node`."""

from functools import partial
from typing import Annotated, Any

import typer

from noria.cli.connection import connect
from noria.cli.flags import flag
from noria.cli.options import Description, Json
from noria.cli.output import Yes, confirm, show, with_capacity
from noria_core.errors import Refusal

group = typer.Typer()

Node = Annotated[str, typer.Argument(metavar="NAME", help="The node's name.")]
Clusters = Annotated[
    list[str] | None, typer.Option("--cluster", metavar="CODE", help="One that it serves. Repeatable.")
]
Level = Annotated[
    int | None, typer.Option("--level", metavar="N", help="Jobs go to the lowest that they accept.")
]
_LISTED = (
    "name",
    "health",
    "suspended",
    "clusters",
    "lent_to",
    "level",
    "gpus",
    "cores",
    "memory",
    "shards",
    "trouble",
)


_declared = partial(flag, panel="Until it reports its own")


@group.command("list")
def list_nodes(as_json: Json = False) -> None:
    """Show the nodes, with their health and what is free of their total."""
    nodes = connect().nodes.list()
    show(nodes if as_json else list(map(with_capacity, nodes)), as_json, *_LISTED)


@group.command("show")
def show_node(node: Node, as_json: Json = False) -> None:
    """Show a node and each of its GPUs."""
    _show(connect().nodes.get(node), as_json)


@group.command()
def add(
    node: Node,
    clusters: Clusters = None,
    description: Description = None,
    level: Level = None,
    on_demand: Annotated[bool, typer.Option("--on-demand", help="The hook starts and stops it.")] = False,
    cpus: Annotated[int | None, _declared("--cpus", "N", "Cores.")] = None,
    memory: Annotated[str | None, _declared("--memory", "SIZE", "Memory.")] = None,
    disk: Annotated[str | None, _declared("--disk", "SIZE", "Disk.")] = None,
    gpus: Annotated[int | None, _declared("--gpus", "N", "Cards.")] = None,
    gpu_model: Annotated[str | None, _declared("--gpu-model", "NAME", "Their model.")] = None,
    gpu_memory: Annotated[str | None, _declared("--gpu-memory", "SIZE", "The memory of each.")] = None,
    as_json: Json = False,
) -> None:
    """Add a node, and print the command that joins it."""
    declared = {
        "cpus": cpus,
        "memory": memory,
        "disk": disk,
        "gpus": gpus,
        "gpu_model": gpu_model,
        "gpu_memory": gpu_memory,
    }
    ticket = connect().nodes.add(
        node, clusters=clusters, description=description, level=level, on_demand=on_demand, **declared
    )
    _show_ticket(ticket, as_json)


@group.command()
def token(node: Node, as_json: Json = False) -> None:
    """Make a new join token. The earlier one stops working."""
    _show_ticket(connect().nodes.token(node), as_json)


@group.command()
def join(
    url: Annotated[
        str | None, typer.Argument(metavar="[URL]", help="The portal's. Needed only once.")
    ] = None,
    token: Annotated[
        str | None,
        typer.Option("--token", metavar="TOKEN", envvar="NORIA_JOIN_TOKEN", help="From `noria node add`."),
    ] = None,
    address: Annotated[
        str | None, typer.Option(metavar="HOST", help="Where other nodes reach this one. By default, found.")
    ] = None,
) -> None:
    """Work as a node, until stopped. Run it on that machine. Its jobs outlive it."""
    from noria.services.joining import work_as_node
    from noria_core.settings import load_settings

    work_as_node(load_settings(), url, token, address, typer.echo)


@group.command()
def edit(
    node: Node,
    clusters: Clusters = None,
    description: Description = None,
    level: Level = None,
    set_aside: Annotated[
        str | None, typer.Option(metavar="N,N", help='The GPUs to keep jobs off, or "none".')
    ] = None,
    as_json: Json = False,
) -> None:
    """Change a node. Jobs move off a card that is set aside."""
    cards = None if set_aside is None else [] if set_aside == "none" else set_aside.replace(",", " ").split()
    if cards and not all(card.isdecimal() for card in cards):
        raise Refusal('--set-aside takes the numbers of GPUs, such as 0,3, or "none".')
    numbers = None if cards is None else list(map(int, cards))
    _show(
        connect().nodes.change(
            node, clusters=clusters, description=description, level=level, set_aside=numbers
        ),
        as_json,
    )


@group.command()
def suspend(node: Node) -> None:
    """Keep jobs off a node. Those on it save a checkpoint and move."""
    typer.echo(f"Suspended {node}. Shards that are leaving it: {connect().nodes.suspend(node)['shards']}.")


@group.command()
def activate(node: Node) -> None:
    """Let jobs onto a suspended node again."""
    connect().nodes.activate(node)
    typer.echo(f"Activated {node}.")


@group.command()
def delete(node: Node, yes: Yes = False) -> None:
    """Delete a node that is suspended and empty."""
    nodes = connect().nodes
    confirm(f"Delete the node {nodes.get(node)['name']}?", yes)
    nodes.delete(node)
    typer.echo(f"Deleted {node}. Stop `noria node join` on it.")


def _show(node: dict[str, Any], as_json: bool) -> None:
    more = ("description", "address", "engines", "limits", "seen_at")
    show(node if as_json else with_capacity(node), as_json, *_LISTED, *more)
    if node["gpus"] and not as_json:
        typer.echo()
        show(
            node["gpus"],
            False,
            "number",
            "vendor",
            "model",
            "memory_mb",
            "used",
            "foreign_mb",
            "free",
            "set_aside",
        )


def _show_ticket(ticket: dict[str, Any], as_json: bool) -> None:
    if as_json:
        return show(ticket, as_json)
    life = "It works once, within a day." if ticket["expires_at"] else "It works at every start."
    return typer.echo(f"Run this on {ticket['node']}. {life}\n\n  {ticket['command']}")
