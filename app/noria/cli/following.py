"""Following a training until it ends, and reporting how it ended."""

import json
from collections.abc import Callable

import typer

from noria.cli import summary
from noria.cli.progress import Display
from noria.client import Client, trainings
from noria.snippets import curl_line
from noria_components.training.records import Diagnostics
from noria_core.errors import NoriaError
from noria_core.states import ListingState, ListingType
from noria_pipelines.runs.status import TrainingStatus

_INTERRUPTED = 130


def follow(
    client: Client, training: int | str, on_round: Callable[[TrainingStatus, Display], None]
) -> TrainingStatus:
    """Show progress until it is trained. `on_round` is called once, when people can begin to vote."""
    announced = False
    try:
        with Display() as display:
            for answer in trainings.follow(client.trainings, training):
                status = TrainingStatus(**answer)
                display.once(f"Training {status.id}: {status.url or status.state}")
                display.run(status)
                if status.steps.get("label") == "deferred" and not announced:
                    announced = True
                    on_round(status, display)
    except KeyboardInterrupt:
        typer.echo(
            f"\nThe training goes on in Airflow, and the services stay up.\n"
            f"  noria trainings watch {training}   follows it again\n"
            f"  noria trainings stop {training}    stops it\n"
            f"  noria down   stops the services",
            err=True,
        )
        raise typer.Exit(_INTERRUPTED) from None
    trainings.require_trained(answer)
    return status


def invite(status: TrainingStatus, display: Display) -> None:
    if status.assignment:
        # With those that a model has yet to pick, so that each round does not say it again.
        items = sum(status.assignment.counts.values())
        display.once(
            f"  {items:,} rows wait for {status.assignment.copies} votes each: "
            f"{status.assignment.url}\n"
            f"  To invite an annotator: noria members invite NAME annotator\n"
            f"  To go on with the votes so far: noria trainings close-labelling {status.id}"
        )


def conclude(client: Client, status: TrainingStatus, as_json: bool) -> None:
    """Print a finished training's result, with a new key for the model."""
    if not (status.verdict and status.scene):
        raise NoriaError(f"The run was marked as a success before it had a model: {status.url}")
    listing = status.listing if status.listing and status.listing.state is ListingState.PUBLISHED else None
    key = client.models.new_key(status.scene) if listing and listing.type is ListingType.API else None
    if as_json:
        if status.result:
            summary.print_warnings(status.result, err=True)
        outcome = {
            "model": status.model,
            "version": status.version,
            "promoted": status.verdict.promoted,
            "endpoint": listing and listing.endpoint,
            "api_key": key and key["api_key"],
            "metrics": summary.metrics_of(status.result) if status.result else {},
            "dag_run_id": status.dag_run_id,
        }
        typer.echo(
            json.dumps(outcome | ({"report": status.report.model_dump(mode="json")} if status.report else {}))
        )
        return
    if status.report:
        from noria.cli.migration_output import print_report

        print_report(status.report)
    elif status.result:
        summary.print_scores(status.result)
        version = client.models.version(status.scene, int(status.version or 0))
        summary.print_findings(Diagnostics(**version["diagnostics"]))
    typer.echo(f"Registered as {status.model}, version {status.version}. {status.verdict.reason}")
    if status.verdict.held:
        typer.echo(f"It is not live yet. See `noria gate show {status.scene}`.")
    elif not status.live:
        typer.echo(
            f"It is not published. To do so: noria models publish {status.scene} --version {status.version}"
        )
    if listing and key:
        typer.echo(
            f"\nCall version {listing.version} with this key (number {key['id']}), which is shown only now:\n"
        )
        example = client.models.interface(status.scene)["example"]
        typer.echo(curl_line(listing.endpoint, key["api_key"], {"rows": [example]}))
