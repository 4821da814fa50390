"""`noria demo`: the whole flow, on real data that ships with scikit-learn."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from noria.cli import options

if TYPE_CHECKING:
    from noria.cli.progress import Display
    from noria.client import Client
    from noria_pipelines.runs.status import TrainingStatus

_TARGET = "diagnosis"
_HIDE_EVERY = 15
_ANNOTATORS = 3


def demo(budget: options.Budget = 20, as_json: options.Json = False) -> None:
    """Run the whole flow on sample data, with scripted annotators, and leave the services up."""
    from noria.cli.following import conclude, follow
    from noria.cli.services import print_addresses, start_services
    from noria.client import Client
    from noria_core.errors import Refusal
    from noria_core.settings import load_settings
    from noria_pipelines.labelling.scripted import vote_on_all
    from noria_pipelines.runs.records import RunRequest

    request = RunRequest.parse({"target": _TARGET, "label": True, "votes": _ANNOTATORS, "budget": budget})
    if load_settings().url:
        raise Refusal("The demo runs on this machine's own services. Unset NORIA_URL for it.")
    settings = start_services(load_settings())
    client = Client()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "breast-cancer-demo.csv")
        truth = _write_sample(data)
        typer.echo(
            "The data is Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian, from "
            f"scikit-learn. Every {_HIDE_EVERY}th diagnosis is hidden, to be labelled in Label Studio.",
            err=True,
        )
        started = client.trainings.create(data, **request.model_dump(mode="json"))

    def vote(status: "TrainingStatus", display: "Display") -> None:
        if status.assignment:
            display.once(
                f"  {_ANNOTATORS} scripted annotators, right 9 times in 10, vote: {status.assignment.url}"
            )
            codes = {
                name: code for code, name in client.assignments.get(status.assignment.id)["labels"].items()
            }
            with _scripted_annotators(client) as tokens:
                for seed, token in enumerate(tokens):
                    own = Client(token=token, workspace=client.workspace).assignments
                    own.take(status.assignment.id)
                    (desk,) = (
                        one["studio_project"]
                        for one in own.mine()
                        if one["assignment"] == status.assignment.id
                    )
                    vote_on_all(
                        settings, token, desk, codes, lambda row: truth[row["case"]], random.Random(seed)
                    )

    conclude(client, follow(client, started["id"], vote), as_json)
    if not as_json:
        typer.echo("\nThe services stay up for you to explore. `noria down` stops them.")
        print_addresses(settings)


@contextmanager
def _scripted_annotators(client: "Client") -> Iterator[list[str]]:
    """Service accounts, and a token for each that holds only while they vote."""
    names = [f"scripted-annotator-{number}.{client.workspace}" for number in range(1, _ANNOTATORS + 1)]
    for name in set(names) - {member["username"] for member in client.members.list("scripted-annotator")}:
        client.members.add(
            name, "annotator", name=f"Scripted annotator {names.index(name) + 1}", service=True
        )
    issued = {name: client.accounts.new_token("demo", name, days=1) for name in names}
    try:
        yield [token["token"] for token in issued.values()]
    finally:
        for name, token in issued.items():
            client.accounts.revoke_token(token["id"], name)


def _write_sample(file: Path) -> dict[str, str]:
    """Write the table with some diagnoses hidden, and return them all by case."""
    from sklearn.datasets import load_breast_cancer

    sample = load_breast_cancer(as_frame=True)
    frame = sample.data
    frame.insert(0, "case", [f"case-{number:03}" for number in frame.index])
    diagnoses = sample.target.map(dict(enumerate(map(str, sample.target_names))))
    frame.assign(**{_TARGET: diagnoses.where(frame.index % _HIDE_EVERY > 0)}).to_csv(file, index=False)
    return dict(zip(frame["case"], diagnoses, strict=True))
