"""`noria run`, and `noria runs` for one that has begun."""

from typing import TYPE_CHECKING, Annotated

import typer

from noria.cli import options
from noria.cli.connection import connect, running_settings

if TYPE_CHECKING:
    from noria.cli.progress import Display
    from noria_pipelines.runs.status import RunStatus

group = typer.Typer(help="Follow or stop a run that has begun.", no_args_is_help=True)
RunId = Annotated[str, typer.Argument(metavar="RUN", help="The id that `noria run` or Airflow shows.")]


def _option(name: str, metavar: str | None, text: str, panel: str) -> object:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel)


def run(
    data: options.Data,
    target: options.Target = None,
    kind: options.Kind = None,
    name: options.Name = None,
    drop: options.Drop = None,
    budget: options.Budget = 60,
    no_publish: Annotated[
        bool, typer.Option("--no-publish", help="Register and judge the version, but keep it off the market.")
    ] = False,
    label: Annotated[
        bool, _option("--label", None, "Have people vote on the rows without a target.", "Labelling")
    ] = False,
    votes: Annotated[int, _option("--votes", "N", "How many people vote on each row.", "Labelling")] = 3,
    classes: Annotated[
        list[str] | None, _option("--class", "LABEL", "A class that the file lacks. Repeatable.", "Labelling")
    ] = None,
    cpus: Annotated[int | None, _option("--cpus", "N", "By default the machine's, up to 8.", "Slot")] = None,
    gpus: Annotated[int | None, _option("--gpus", "N", "By default one, if there is any.", "Slot")] = None,
    memory_mb: Annotated[
        int | None, _option("--memory-mb", "N", "By default it follows from the table.", "Slot")
    ] = None,
    encoding: options.Encoding = None,
    sep: options.Sep = None,
    na: options.Na = None,
    types: options.Type = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    date_order: options.DateOrder = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> None:
    """Take a table all the way to a served model, through Airflow. Starts the services if need be."""
    from noria.api.client import Api
    from noria.cli.following import conclude, follow
    from noria.cli.services import start_services
    from noria_components.tables.sources import find_sources
    from noria_core.settings import load_settings
    from noria_pipelines.runs.records import RunRequest

    reading = options.read_options(encoding, sep, na, types, header, decimal, date_order, sheet)
    goal = {"target": target, "kind": kind, "name": name, "drop": drop, "budget": budget}
    labelling = {"label": label, "votes": votes, "classes": classes}
    slot = {"cpus": cpus, "gpus": gpus, "memory_mb": memory_mb}
    request = RunRequest.parse({**goal, **labelling, **slot, **dict(reading), "publish": not no_publish})
    settings = load_settings()
    # A first start takes minutes, so what can be refused without the services is refused before it.
    find_sources(data, data.name)
    if not settings.paths.secrets_file.exists():
        from noria_components.tables.reading import read_table
        from noria_pipelines.runs.admission import admit_table

        admit_table(read_table(data, reading, request.goal()), request.goal(), label=label)
    api = Api(start_services(settings))
    conclude(api, follow(api, api.start_run(data, request), _invite), as_json)


@group.command()
def watch(dag_run_id: RunId, as_json: options.Json = False) -> None:
    """Follow a run until it ends, and print its result."""
    from noria.cli.following import conclude, follow

    api = connect()
    conclude(api, follow(api, api.run_status(dag_run_id), _invite), as_json)


@group.command()
def stop(dag_run_id: RunId) -> None:
    """Stop a run and free its slot. Votes already cast are kept for the next run on the same data."""
    connect().call("POST", "runs", dag_run_id, "stop")
    typer.echo(f"Stopped {dag_run_id}.")


@group.command("close-labelling")
def close_labelling(dag_run_id: RunId) -> None:
    """End a run's labelling with the votes that it has. The run goes on to train."""
    connect().call("POST", "runs", dag_run_id, "close-labelling")
    typer.echo(f"Closed the round of {dag_run_id}.")


def _invite(status: "RunStatus", display: "Display") -> None:
    from noria_pipelines.labelling.studio import invite_link

    if status.round:
        display.once(
            f"  {status.round.items:,} rows wait for {status.round.votes_per_item} votes each: "
            f"{status.round.url}\n"
            f"  Annotators make their accounts at {invite_link(running_settings())}\n"
            f"  To go on with the votes so far: noria runs close-labelling {status.dag_run_id}"
        )
