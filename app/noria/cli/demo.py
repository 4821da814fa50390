"""`noria demo`: the whole flow, on real data that ships with scikit-learn."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from noria.cli import options

if TYPE_CHECKING:
    from noria.cli.progress import Display
    from noria_pipelines.runs.status import RunStatus

_TARGET = "diagnosis"
_HIDE_EVERY = 15
_ANNOTATORS = 3


def demo(budget: options.Budget = 20, as_json: options.Json = False) -> None:
    """Run the whole flow on sample data, with scripted annotators, and leave the services up."""
    from noria.api.client import Api
    from noria.cli.following import conclude, follow
    from noria.cli.services import print_addresses, start_services
    from noria_core.settings import load_settings
    from noria_pipelines.labelling.scripted import vote_on_all
    from noria_pipelines.runs.records import RunRequest

    request = RunRequest.parse({"target": _TARGET, "label": True, "votes": _ANNOTATORS, "budget": budget})
    settings = start_services(load_settings())
    api = Api(settings)
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "breast-cancer-demo.csv")
        truth = _write_sample(data)
        typer.echo(
            "The data is Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian, from "
            f"scikit-learn. Every {_HIDE_EVERY}th diagnosis is hidden, to be labelled in Label Studio.",
            err=True,
        )
        started = api.start_run(data, request)

    def vote(status: "RunStatus", display: "Display") -> None:
        if status.round and status.round.project_id:
            display.once(
                f"  {_ANNOTATORS} scripted annotators, right 9 times in 10, vote at {status.round.url}"
            )
            classes = sorted(set(truth.values()))
            vote_on_all(
                settings, status.round.project_id, _ANNOTATORS, classes, lambda row: truth[row["case"]]
            )

    conclude(api, follow(api, started, vote), as_json)
    if not as_json:
        typer.echo("\nThe services stay up for you to explore. `noria down` stops them.")
        print_addresses(settings)


def _write_sample(file: Path) -> dict[str, str]:
    """Write the table with some diagnoses hidden, and return them all by case."""
    from sklearn.datasets import load_breast_cancer

    sample = load_breast_cancer(as_frame=True)
    frame = sample.data
    frame.insert(0, "case", [f"case-{number:03}" for number in frame.index])
    diagnoses = sample.target.map(dict(enumerate(map(str, sample.target_names))))
    frame.assign(**{_TARGET: diagnoses.where(frame.index % _HIDE_EVERY > 0)}).to_csv(file, index=False)
    return dict(zip(frame["case"], diagnoses, strict=True))
