"""`noria cluster`."""

import re
from functools import partial
from typing import Annotated, Any

import typer

from noria.cli import simulate
from noria.cli.connection import connect
from noria.cli.flags import flag
from noria.cli.hours import read_hours
from noria.cli.options import Description, Json
from noria.cli.output import Yes, confirm, show, with_capacity
from noria_core.errors import Refusal

group = typer.Typer()
group.add_typer(
    simulate.group, name="simulate", help="Replay a trace through the real scheduler.", no_args_is_help=True
)

Cluster = Annotated[str, typer.Argument(metavar="CLUSTER", help="The cluster's code.")]
Purpose = Annotated[str | None, typer.Option("--purpose", metavar="NAME", help="training or inference.")]
Policy = Annotated[
    str | None, typer.Option("--policy", metavar="NAME", help="response-time, throughput or utilisation.")
]
_WINDOW = re.compile(r"(.*\S)\s+(\d{1,6})\s*", re.ASCII)
_LISTED = (
    "code",
    "purpose",
    "policy",
    "nodes",
    "unhealthy_nodes",
    "gpus",
    "cores",
    "memory",
    "running",
    "waiting",
)


_scaling = partial(flag, panel="Growing and shrinking")


@group.command("list")
def list_clusters(as_json: Json = False) -> None:
    """Show the clusters, with what is free of their total."""
    clusters = connect().clusters.list()
    show(clusters if as_json else list(map(with_capacity, clusters)), as_json, *_LISTED)


@group.command("show")
def show_cluster(cluster: Cluster, as_json: Json = False) -> None:
    """Show a cluster, and each workspace's quota and use."""
    _show(connect().clusters.get(cluster), as_json)


@group.command()
def queue(as_json: Json = False) -> None:
    """Show the jobs that wait, in order, and why."""
    fields = ("place", "cluster", "id", "workspace", "name", "state", "priority", "reason")
    show(connect().clusters.overview()["queue"], as_json, *fields)


@group.command()
def usage(
    days: Annotated[int, typer.Option(metavar="N", help="The period.")] = 30, as_json: Json = False
) -> None:
    """Show GPU-hours and core-hours by workspace."""
    show(connect().clusters.spending(days), as_json, "workspace", "gpu_hours", "cpu_hours", "jobs")


@group.command()
def new(
    code: Annotated[str, typer.Argument(metavar="CODE")],
    purpose: Purpose = None,
    policy: Policy = None,
    description: Description = None,
    as_json: Json = False,
) -> None:
    """Make a cluster."""
    _show(connect().clusters.create(code, purpose=purpose, policy=policy, description=description), as_json)


@group.command()
def edit(
    cluster: Cluster,
    purpose: Purpose = None,
    policy: Policy = None,
    description: Description = None,
    long_wait: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Highlight longer waits.")
    ] = None,
    long_run: Annotated[float | None, typer.Option(metavar="SECONDS", help="Highlight longer runs.")] = None,
    fewest_nodes: Annotated[int | None, _scaling("--fewest-nodes", "N", "It keeps this many.")] = None,
    most_nodes: Annotated[int | None, _scaling("--most-nodes", "N", "It grows to this. 0: no limit.")] = None,
    by_load: Annotated[
        bool | None, _scaling("--by-load/--not-by-load", None, "Grow while jobs wait.")
    ] = None,
    lends: Annotated[bool | None, _scaling("--lend/--no-lend", None, "Let others borrow its nodes.")] = None,
    idle: Annotated[float | None, _scaling("--idle", "SECONDS", "An extra node goes after this.")] = None,
    windows: Annotated[
        list[str] | None,
        _scaling("--window", "TEXT", 'Such as "mon-fri 08:00-20:00 4", or "none". Repeatable.'),
    ] = None,
    timezone: Annotated[str | None, _scaling("--timezone", "NAME", "The timetable's.")] = None,
    as_json: Json = False,
) -> None:
    """Change a cluster: its policy, and how it grows and shrinks."""
    from noria.client.http import given

    clusters = connect().clusters
    rules = {
        "fewest_nodes": fewest_nodes,
        "by_load": by_load,
        "lends": lends,
        "idle_s": idle,
        "timezone": timezone,
    }
    timetable = [_window(one) for one in windows if one != "none"] if windows else None
    rules = given(rules | {"timetable": timetable})
    rules |= {} if most_nodes is None else {"most_nodes": most_nodes or None}
    changed = clusters.change(
        cluster,
        purpose=purpose,
        policy=policy,
        description=description,
        long_wait_s=long_wait,
        long_run_s=long_run,
        scaling=clusters.get(cluster)["scaling"] | rules if rules else None,
    )
    _show(changed, as_json)


@group.command()
def quota(
    cluster: Cluster,
    workspace: Annotated[str, typer.Argument(metavar="WORKSPACE")],
    gpus: Annotated[float | None, typer.Option(metavar="N", help="GPUs that it can count on.")] = None,
    cpus: Annotated[float | None, typer.Option(metavar="N", help="Cores that it can count on.")] = None,
    weight: Annotated[float | None, typer.Option(metavar="N", help="Its part in what is left over.")] = None,
    most_gpus: Annotated[float | None, typer.Option(metavar="N", help="Its limit, with borrowing.")] = None,
    most_cpus: Annotated[float | None, typer.Option(metavar="N", help="The same for cores.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take its quota and its limits away.")] = False,
    as_json: Json = False,
) -> None:
    """Set or change a workspace's quota in a cluster."""
    from noria.client.http import given

    clusters = connect().clusters
    terms = given(
        {"gpus": gpus, "cpus": cpus, "weight": weight, "most_gpus": most_gpus, "most_cpus": most_cpus}
    )
    if remove == bool(terms):
        raise Refusal(
            "Give either --remove, or one of --gpus, --cpus, --weight, --most-gpus and --most-cpus."
        )
    if remove:
        clusters.remove_quota(cluster, workspace)
    else:
        earlier = {one["workspace"]: one["quota"] for one in clusters.get(cluster)["workspaces"]}
        clusters.set_quota(cluster, workspace, **(earlier.get(workspace) or {}) | terms)
    _show(clusters.get(cluster), as_json)


@group.command()
def delete(cluster: Cluster, yes: Yes = False) -> None:
    """Delete a cluster that has no jobs, and no node of its own."""
    clusters = connect().clusters
    confirm(f"Delete the cluster {clusters.get(cluster)['code']}, with its quotas?", yes)
    clusters.delete(cluster)
    typer.echo(f"Deleted {cluster}.")


def _show(cluster: dict[str, Any], as_json: bool) -> None:
    show(cluster if as_json else with_capacity(cluster), as_json, *_LISTED, "description", "scaling")
    if cluster["workspaces"] and not as_json:
        typer.echo()
        rows = [
            (one["quota"] or dict.fromkeys(("gpus", "cpus", "weight", "most_gpus", "most_cpus")))
            | one
            | {"used_gpus": one["used"]["gpus"], "used_cpus": one["used"]["cpus"]}
            for one in cluster["workspaces"]
        ]
        show(
            rows,
            False,
            "workspace",
            "used_gpus",
            "gpus",
            "most_gpus",
            "used_cpus",
            "cpus",
            "most_cpus",
            "weight",
            "waiting",
        )


def _window(text: str) -> dict[str, Any]:
    match = _WINDOW.fullmatch(text)
    if match and (hours := read_hours(match[1])):
        return hours | {"nodes": int(match[2])}
    raise Refusal(
        f'"{text}" is not a window. Write days, hours and a number of nodes: "mon-fri,sun 08:00-20:00 4".'
    )
