"""`noria models import`, `optimise` and `cut`. With --out they need no server."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from noria.cli import learning, options, table_options
from noria.cli.connection import connect
from noria.cli.flags import option
from noria.cli.learning import Asked, NoPublish, Rollout
from noria.cli.options import Json, text_in
from noria.cli.output import show
from noria_core.errors import NotFound, Refusal

if TYPE_CHECKING:
    from noria.client import Client
    from noria_components.optimising.records import MigrationReport

_DECLARED, _LIMITS = "What the file leaves open", "Methods and limits"
_INTERRUPTED = 130

Model = Annotated[str, typer.Argument(metavar="MODEL", help="A model's name or, with no server, a path.")]
Version = Annotated[
    int | None, typer.Argument(metavar="[VERSION]", help="By default the live one, or else the latest.")
]
Data = Annotated[
    str | None, typer.Option("--data", metavar="DATA", help="A dataset's name or, with --out, a path.")
]
Out = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="Write a model folder here, with no server.")
]
Scene = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="Of the scene that gets the version.")
]

_LOCAL = {
    "test": learning.Test,
    **{role: learning.GOAL[role] for role in ("time", "group")},
    **table_options.FLAGS,
}
_SLOT = {
    "cpus": option(int, "--cpus", "N", "By default a node's, up to 8.", "Slot"),
    "gpus": option(float, "--gpus", "N", "To optimise, by default one if there is any.", "Slot"),
    "memory_mb": option(int, "--memory-mb", "N", "By default it follows from the model.", "Slot"),
    "cluster": option(str, "--cluster", "CODE", "By default, training.", "Slot"),
}
_IMPORTING = {
    "format": option(str, "--format", "NAME", "By default, the content tells.", _DECLARED),
    "kind": option(str, "--kind", "KIND", "The type of problem that it solves.", _DECLARED),
    "target": option(str, "--target", "COL", "The column that it predicts.", _DECLARED),
    "classes": option(str, "--classes", "A,B,C", "In its order. Or a file with one a line.", _DECLARED),
    "columns": option(list[str], "--column", "COL", "An input, in its order. Repeatable.", _DECLARED),
    "signature": option(Path, "--signature", "FILE", "JSON: how its inputs are prepared.", _DECLARED),
    "environment": option(str, "--environment", "NAME", "With --out, also a requirements file.", _DECLARED),
}
_TARGET = option(str, "--target", "COL", "With --out, if the model does not know it.", "Test rows and series")
_OPTIMISING = {
    "methods": option(list[str], "--method", "NAME", "By default, all that apply. Repeatable.", _LIMITS),
    "max_loss": option(float, "--max-loss", "POINTS", "The most accuracy that may be lost.", _LIMITS),
    "max_latency_ms": option(float, "--max-latency-ms", "MS", "The most time for one row.", _LIMITS),
    "max_size_mb": option(float, "--max-size-mb", "MB", "Of the model's files together.", _LIMITS),
    "provider": option(str, "--provider", "NAME", "By default, each that is present.", _LIMITS),
    "metric": option(str, "--metric", "NAME", "What the loss is counted in.", _LIMITS),
    "prefer": option(str, "--prefer", "WHAT", "speed, size or accuracy, among those that hold.", _LIMITS),
    "budget": option(float, "--budget", "SECONDS", "For trying methods. By default, 300.", _LIMITS),
}


@learning.asking(_IMPORTING | _SLOT | _LOCAL)
def import_model(
    source: Annotated[
        str,
        typer.Argument(metavar="SOURCE", help="A model's file, folder or zip, or a job's model: job.NAME."),
    ],
    asked: Asked,
    version: Version = None,
    name: Scene = None,
    data: Data = None,
    no_publish: NoPublish = False,
    rollout: Rollout = False,
    out: Out = None,
    allow_code: Annotated[
        bool, typer.Option("--allow-code", help="With --out: accept a format that can execute code.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Bring in a model from another framework, and prove that it still answers the same."""
    from noria_pipelines.migrating.records import JOB_PREFIX, ImportRequest

    rows, path = _rows(asked, data, out), Path(source).expanduser()
    asked |= _declared(asked) | {"name": name, "publish": not no_publish, "rollout": rollout}
    if out is None:
        of_job = source.startswith(JOB_PREFIX) and not path.exists()
        request = ImportRequest.parse(asked | {"model": source if of_job else None, "version": version})
        given, client = request.model_dump(mode="json", exclude_defaults=True), connect()
        started = client.models.import_(None if of_job else path, **given, dataset=_dataset(client, data))
        return _follow(client, started, as_json)
    from noria_pipelines.local.environments import local_environment
    from noria_pipelines.local.migrating import import_locally

    environment = local_environment(asked.pop("environment")) if "environment" in asked else None
    declared = ImportRequest.parse(asked).options()
    work = partial(import_locally, path, out, declared, environment=environment, may_run_code=allow_code)
    return _locally(partial(work, **rows), out, as_json)


@learning.asking(_OPTIMISING | _SLOT | {"target": _TARGET} | _LOCAL)
def optimise(
    model: Model,
    asked: Asked,
    version: Version = None,
    name: Scene = None,
    data: Data = None,
    no_publish: NoPublish = False,
    rollout: Rollout = False,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Make a version faster or smaller: try each method, and keep the best that holds the limits."""
    from noria_pipelines.migrating.records import OptimiseRequest

    rows = _rows(asked, data, out)
    if asked.pop("target", None) and out is None:
        raise Refusal("A stored dataset knows its target, so --target goes with --out.")
    request = OptimiseRequest.parse(asked | {"name": name, "publish": not no_publish, "rollout": rollout})
    if out is None:
        given, client = request.model_dump(mode="json", exclude_defaults=True), connect()
        started = client.models.optimise(_stored(model), version, **given, dataset=_dataset(client, data))
        return _follow(client, started, as_json)
    from noria_pipelines.local.migrating import optimise_locally

    work = partial(optimise_locally, Path(model).expanduser(), out, request.limits(), budget_s=request.budget)
    return _locally(partial(work, **rows), out, as_json)


def cut(
    model: Model,
    at: Annotated[
        list[str], typer.Option("--at", metavar="VALUE", help="A value that becomes an output. Repeatable.")
    ],
    version: Version = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Of its scene. By default, MODEL-cut.")
    ] = None,
    no_publish: NoPublish = False,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="PATH", help="Write a file or folder, with no server.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Cut a graph at named values, such as an embedding. `noria models inspect` lists them."""
    if out is None:
        client = connect()
        started = client.models.optimise(_stored(model), version, cut=at, name=name, publish=not no_publish)
        return _follow(client, started, as_json)
    from noria_components.inspecting.cutting import cut

    cut(Path(model).expanduser(), at, out)
    return show({"out": str(out), "outputs": at}, True) if as_json else typer.echo(f"Wrote {out}.")


def _rows(asked: Asked, data: str | None, out: Path | None) -> Asked:
    """Takes out of `asked` how the data is read."""
    from noria_pipelines.runs.records import RunRequest

    given = {name: asked.pop(name) for name in _LOCAL if name in asked}
    if given and not (data and out):
        raise Refusal("The options for reading and splitting a table go with --data and --out.")
    reading = table_options.read_options(
        **{name: given.pop(name) for name in table_options.FLAGS if name in given}
    )
    goal = given | {"target": asked.get("target")}
    test = {"test": goal.pop("test")} if "test" in goal else {}
    return {
        "data": Path(data).expanduser() if data else None,
        "reading": RunRequest.parse(goal | dict(reading)),
    } | test


def _declared(asked: Asked) -> Asked:
    found: Asked = {}
    if (classes := asked.get("classes")) is not None:
        lines = options.names(classes) if "," in classes else text_in(Path(classes)).splitlines()
        found["classes"] = [line.strip() for line in lines if line.strip()]
    if file := asked.get("signature"):
        try:
            found["signature"] = json.loads(text_in(file))
        except ValueError as error:
            raise Refusal(f"{file} is not JSON: {error}.") from error
    return found


def _stored(model: str) -> str:
    if "/" in model:
        raise Refusal(f"{model} is a path. Add --out to work on it with no server, or import it first.")
    return model


def _dataset(client: "Client", data: str | None) -> str | None:
    """Asked before a large model is uploaded."""
    try:
        return client.datasets.get(data)["code"] if data else None
    except NotFound:
        if not Path(str(data)).exists():
            raise
        raise Refusal(
            f"Without --out, --data names a dataset. Store {data} as one with `noria datasets push`."
        ) from None


def _follow(client: "Client", started: dict[str, Any], as_json: bool) -> None:
    from noria.cli.following import conclude, follow

    conclude(client, follow(client, started["id"], lambda status, display: None), as_json)


def _locally(work: "Callable[..., MigrationReport]", out: Path, as_json: bool) -> None:
    from noria.cli.migration_output import print_report, shown_progress

    try:
        with shown_progress() as on_progress:
            report = work(on_progress=on_progress)
    except KeyboardInterrupt:
        typer.echo("\nStopped; nothing keeps running.", err=True)
        raise typer.Exit(_INTERRUPTED) from None
    if as_json:
        return show({"out": str(out), "report": report.model_dump(mode="json")}, True)
    print_report(report)
    return typer.echo(f"Wrote {out}. `noria predict` takes it.")
