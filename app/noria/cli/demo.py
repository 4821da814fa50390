"""`noria demo`: the whole flow, on real data that ships with scikit-learn."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noria.cli import options

if TYPE_CHECKING:
    from noria.cli.progress import Display
    from noria.client import Client
    from noria_core.settings import Settings
    from noria_pipelines.runs.status import TrainingStatus

_TARGET = "diagnosis"
_HIDE_EVERY = 15
_BUDGET_S, _LOOP_BUDGET_S = 20, 3

_Budget = Annotated[float | None, typer.Option("--budget", metavar="SECONDS", help="For each search.")]
_Loop = Annotated[bool, typer.Option("--loop", help="Show drift, retraining, a rollout and a roll-back.")]


def demo(budget: _Budget = None, loop: _Loop = False, as_json: options.Json = False) -> None:
    """Run the whole flow on sample data, with scripted annotators, and leave the services up."""
    from noria.cli.loop_demo import show_the_loop
    from noria.cli.services import print_addresses, start_services
    from noria.client import Client
    from noria_core.errors import Refusal
    from noria_core.settings import load_settings
    from noria_pipelines.runs.records import RunRequest

    usual = _LOOP_BUDGET_S if loop else _BUDGET_S
    budget = RunRequest.checked({"budget": usual if budget is None else budget}).budget
    if load_settings().url:
        raise Refusal("The demo runs on this machine's own services. Unset NORIA_URL for it.")
    settings = start_services(load_settings())
    (show_the_loop if loop else _show_a_run)(settings, Client(), budget, as_json)
    if not as_json:
        typer.echo("\nThe services stay up for you to explore. `noria down` stops them.")
        print_addresses(settings)


def _show_a_run(settings: "Settings", client: "Client", budget: float, as_json: bool) -> None:
    from noria.cli.following import conclude, follow
    from noria.cli.scripted import ANNOTATORS, vote

    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "breast-cancer-demo.csv")
        truth = _write_sample(data)
        typer.echo(
            "The data is Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian, from "
            f"scikit-learn. Every {_HIDE_EVERY}th diagnosis is hidden, to be labelled in Label Studio.",
            err=True,
        )
        started = client.trainings.create(data, target=_TARGET, label=True, votes=ANNOTATORS, budget=budget)

    def on_round(status: "TrainingStatus", display: "Display") -> None:
        if assignment := status.assignment:
            display.once(f"  {ANNOTATORS} scripted annotators, right 9 times in 10, vote: {assignment.url}")
            vote(settings, client, assignment.id, lambda row: truth[row["case"]])

    conclude(client, follow(client, started["id"], on_round), as_json)


def _write_sample(file: Path) -> dict[str, str]:
    """Write the table with some diagnoses hidden, and return them all by case."""
    from sklearn.datasets import load_breast_cancer

    sample = load_breast_cancer(as_frame=True)
    frame = sample.data
    frame.insert(0, "case", [f"case-{number:03}" for number in frame.index])
    diagnoses = sample.target.map(dict(enumerate(map(str, sample.target_names))))
    frame.assign(**{_TARGET: diagnoses.where(frame.index % _HIDE_EVERY > 0)}).to_csv(file, index=False)
    return dict(zip(frame["case"], diagnoses, strict=True))
