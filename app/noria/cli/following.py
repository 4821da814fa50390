"""Following a run until it ends, and reporting how it ended."""

import json
import time
from collections.abc import Callable

import httpx
import typer

from noria.api.client import Api
from noria.cli import summary
from noria.cli.progress import Display
from noria_core.errors import NoriaError, Refusal
from noria_core.names import unqualified
from noria_pipelines.market.records import IssuedKey
from noria_pipelines.runs.status import RunStatus

_INTERRUPTED = 130
# Long enough for the supervisor to restart a service.
_PATIENCE_S = 90


def follow(api: Api, status: RunStatus, on_round: Callable[[RunStatus, Display], None]) -> RunStatus:
    """Show progress until the run ends. `on_round` is called once, when people can begin to vote."""
    run, announced = status.dag_run_id, False
    try:
        with Display() as display:
            display.once(f"Run {run}: {status.url}")
            while True:
                display.run(status)
                if status.ended:
                    return status
                if status.steps["label"] == "deferred" and not announced:
                    announced = True
                    on_round(status, display)
                # Each look costs Airflow some CPU, which a search could use.
                time.sleep(2 if "deferred" in status.steps.values() else 0.7)
                status = _look(api, run)
    except KeyboardInterrupt:
        typer.echo(
            f"\nThe run goes on in Airflow, and the services stay up.\n"
            f"  noria runs watch {run}   follows it again\n"
            f"  noria runs stop {run}    stops it\n"
            f"  noria down   stops the services",
            err=True,
        )
        raise typer.Exit(_INTERRUPTED) from None


def conclude(api: Api, status: RunStatus, as_json: bool) -> None:
    """Raise the run's failure, or print its result with a new key for the model."""
    if status.failure:
        raise (Refusal if status.failure.refused else NoriaError)(status.failure.message)
    if not (status.result and status.verdict and status.model):
        raise NoriaError(f"The run was marked as a success before it had a model: {status.url}")
    listing, (_, code) = status.listing, unqualified(status.model)
    key = listing and IssuedKey(**api.call("POST", "listings", code, "keys").json())
    if as_json:
        outcome = {
            "model": status.model,
            "version": status.version,
            "promoted": status.verdict.promoted,
            "endpoint": listing and listing.endpoint,
            "api_key": key and key.api_key,
            "metrics": summary.metrics_of(status.result),
            "dag_run_id": status.dag_run_id,
        }
        typer.echo(json.dumps(outcome))
        return
    summary.print_scores(status.result)
    typer.echo(f"Registered as {status.model}, version {status.version}. {status.verdict.reason}")
    if not listing or listing.version != status.version:
        typer.echo(
            f"It is not published. To publish it: noria models publish {code} --version {status.version}"
        )
    if listing and key:
        typer.echo(
            f"\nCall version {listing.version} with this key (number {key.id}), which is shown only now:\n"
        )
        typer.echo(summary.curl_line(listing.endpoint, key.api_key, _example(listing.endpoint, key.api_key)))


def _look(api: Api, dag_run_id: str) -> RunStatus:
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        try:
            return api.run_status(dag_run_id)
        except NoriaError as error:
            if isinstance(error, Refusal) or time.monotonic() > deadline:
                raise
            time.sleep(2)


def _example(endpoint: str, api_key: str) -> dict[str, object]:
    headers = {"Authorization": f"Bearer {api_key}"}
    described = httpx.get(endpoint.removesuffix("/predict"), headers=headers, trust_env=False)
    return dict(described.raise_for_status().json()["example"])
