"""`noria jobs`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from noria.cli.connection import connect
from noria.cli.flags import flag
from noria.cli.options import Json, Out, pairs
from noria.cli.output import Search, Yes, confirm, show

if TYPE_CHECKING:
    from noria.client import Client

group = typer.Typer()

Job = Annotated[int, typer.Argument(metavar="ID", help="The job's number.")]
Follow = Annotated[
    bool, typer.Option("--follow", help="Print its output until it ends, and exit 1 if it fails.")
]
_LISTED = ("id", "name", "state", "place", "priority", "nodes", "done", "reason", "created_by")


_slot = partial(flag, panel="For each shard")
_queue = partial(flag, panel="Scheduling")


@group.command(context_settings={"allow_interspersed_args": False})
def submit(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="Such as: python train.py")],
    folder: Annotated[
        Path, typer.Option(metavar="PATH", help="What to ship. The command runs in it.")
    ] = Path(),
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="By default, the command.")
    ] = None,
    datasets: Annotated[
        list[str] | None, typer.Option("--dataset", metavar="NAME[@N]", help="A dataset to read. Repeatable.")
    ] = None,
    env: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A variable. Repeatable.")
    ] = None,
    image: Annotated[str | None, typer.Option(metavar="NAME", help="A container image on the nodes.")] = None,
    environment: Annotated[
        str | None, typer.Option(metavar="NAME", help="A named environment, instead of requirements.txt.")
    ] = None,
    cpus: Annotated[float | None, _slot("--cpus", "N", "By default 1, or more with GPUs.")] = None,
    memory: Annotated[str | None, _slot("--memory", "SIZE", "By default 2GiB, or more with GPUs.")] = None,
    disk: Annotated[str | None, _slot("--disk", "SIZE", "Disk.")] = None,
    gpus: Annotated[float, _slot("--gpus", "N", "Whole cards, or a fraction of one.")] = 0,
    gpu_memory: Annotated[str | None, _slot("--gpu-memory", "SIZE", "Alone, a share of one card.")] = None,
    gpu_model: Annotated[str | None, _slot("--gpu-model", "NAME", "Part of its name, such as A100.")] = None,
    level: Annotated[int | None, _slot("--level", "N", "The lowest level of node that will do.")] = None,
    time_limit: Annotated[float | None, _slot("--time-limit", "SECONDS", "How long it may run.")] = None,
    cluster: Annotated[str | None, _queue("--cluster", "CODE", "By default, training.")] = None,
    priority: Annotated[str, _queue("--priority", "LEVEL", "low, normal, high or urgent.")] = "normal",
    shards: Annotated[int, _queue("--shards", "N", "How many times the command runs.")] = 1,
    together: Annotated[bool, _queue("--together", None, "Start all shards at once, or none.")] = False,
    fewest_shards: Annotated[
        int | None, _queue("--fewest-shards", "N", "Start together with this many, and grow.")
    ] = None,
    no_wait: Annotated[bool, _queue("--no-wait", None, "Start now, or be refused.")] = False,
    follow: Follow = False,
    as_json: Json = False,
) -> None:
    """Ship a folder with its requirements.txt, and run a command in it, in a sandbox."""
    request: dict[str, Any] = {
        "name": name,
        "datasets": datasets,
        "env": pairs("--env", env),
        "image": image,
        "environment": environment,
    }
    request |= {"cpus": cpus, "memory": memory, "disk": disk, "level": level, "time_limit": time_limit}
    request |= {"gpus": gpus, "gpu_memory": gpu_memory, "gpu_model": gpu_model}
    request |= {"cluster": cluster, "priority": priority, "wait": not no_wait}
    request |= {"shards": shards, "together": together, "fewest_shards": fewest_shards}
    client = connect()
    job = client.jobs.submit(command, folder, **request)
    if follow:
        typer.echo(f"Submitted job {job['id']}. Ctrl-C leaves it running.", err=True)
        job = _follow(client, job["id"], 0, to_stderr=as_json)
    if as_json:
        show(job, as_json)
    elif not follow:
        typer.echo(f"Submitted job {job['id']}. Follow it with `noria jobs logs {job['id']} --follow`.")


@group.command("list")
def list_jobs(
    search: Search = None,
    state: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="waiting, running, suspended, succeeded, failed or cancelled."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the workspace's jobs, the newest first."""
    show(connect().jobs.list(search, state=state), as_json, *_LISTED)


@group.command("show")
def show_job(job: Job, as_json: Json = False) -> None:
    """Show a job and its shards: where each runs, how far it is, or why it waits."""
    found = connect().jobs.get(job)
    fields = ("cluster", "metrics", "finish_at", "gpu_hours", "created_at")
    show(found, as_json, *_LISTED, *fields)
    if not as_json:
        typer.echo()
        progress = ("progress.step", "progress.total", "ran_s", "usage.cpus", "usage.memory_mb", "alert")
        show(found["shards"], False, "number", "state", "slot.node", *progress, "reason")
        _say_models(found)


@group.command()
def logs(
    job: Job,
    shard: Annotated[int, typer.Option(metavar="N", help="Whose output.")] = 0,
    follow: Follow = False,
) -> None:
    """Print a job's output."""
    if follow:
        _follow(connect(), job, shard)
    else:
        sys.stdout.writelines(connect().jobs.logs(job, shard=shard))


@group.command()
def outputs(job: Job, out: Out = Path()) -> None:
    """Download what a job saved, as a zip."""
    typer.echo(f"Saved {connect().jobs.outputs(job, out)}.")


@group.command()
def cancel(job: Job) -> None:
    """End a job, with all its processes."""
    connect().jobs.cancel(job)
    typer.echo(f"Job {job} is being cancelled.")


@group.command()
def suspend(job: Job) -> None:
    """Have a job save a checkpoint and give up its slots."""
    connect().jobs.suspend(job)
    typer.echo(f"Job {job} is being suspended. `noria jobs resume {job}` queues it again.")


@group.command()
def resume(job: Job) -> None:
    """Queue a suspended job again. It goes on from its checkpoint."""
    connect().jobs.resume(job)
    typer.echo(f"Job {job} is in the queue again.")


@group.command()
def move(
    job: Job,
    node: Annotated[str | None, typer.Option(metavar="NAME", help="By default, any other.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="CODE", help="Another cluster.")] = None,
    shard: Annotated[int | None, typer.Option(metavar="N", help="Only this shard.")] = None,
) -> None:
    """Have a job save a checkpoint and go on elsewhere."""
    connect().jobs.move(job, node=node, cluster=cluster, shard=shard)
    typer.echo(f"Job {job} is being moved.")


@group.command()
def edit(
    job: Job, priority: Annotated[str, typer.Option(metavar="LEVEL", help="low, normal, high or urgent.")]
) -> None:
    """Change a job's priority."""
    connect().jobs.change(job, priority=priority)
    typer.echo(f"Job {job} has the priority {priority}.")


@group.command()
def delete(job: Job, yes: Yes = False) -> None:
    """Delete a job that has ended, with its logs, checkpoints and outputs."""
    jobs = connect().jobs
    confirm(f"Delete job {jobs.get(job)['id']}, with its logs, checkpoints and outputs?", yes)
    jobs.delete(job)
    typer.echo(f"Deleted job {job}.")


def _follow(client: "Client", job: int, shard: int, *, to_stderr: bool = False) -> dict[str, Any]:
    said = ""
    for text in client.jobs.logs(job, shard=shard, follow=True):
        typer.echo(text, nl=False, err=to_stderr, color=True)
        if not text and (found := client.jobs.get(job))["reason"] and not found["ended_at"]:
            place = f", number {found['place']} in the queue" if found["place"] else ""
            if said != (said := f"Job {job} is {found['state']}{place}: {found['reason']}."):
                typer.echo(said, err=True)
    _say_models(found := client.jobs.wait(job), err=True)
    return found


def _say_models(job: dict[str, Any], *, err: bool = False) -> None:
    from noria_components.tables.wording import printable

    for model in job["models"] or ():
        name = printable(model["name"])
        done = f"Registered {name}, version {model['version']}: {model['url']}"
        typer.echo(f"{name} was not registered. {model['problem']}" if model["problem"] else done, err=err)
