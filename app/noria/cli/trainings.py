"""`noria trainings`, for the life of each training."""

from typing import Annotated

import typer

from noria.cli import learning, options
from noria.cli.connection import connect
from noria.cli.learning import Features, Label, NoPublish, Rollout, Votes
from noria.cli.output import Yes, confirm, show

group = typer.Typer()
Training = Annotated[
    str, typer.Argument(metavar="ID", help="The training's id, or that of its run in Airflow.")
]
_SHOWN = ("id", "state", "scene", "data.dataset", "version", "created_by", "created_at")


@group.command("list")
def list_trainings(
    scene: Annotated[str | None, typer.Option("--scene", metavar="SCENE", help="Only this scene's.")] = None,
    state: Annotated[
        str | None, typer.Option(metavar="NAME", help="pending, training, trained or failed.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show the workspace's trainings, the newest first."""
    show(connect().trainings.list(scene=scene, state=state), as_json, *_SHOWN)


@group.command()
@learning.asking(
    {name: learning.GOAL[name] for name in ("kind", "drop", "time", "series")} | learning.OPTIONS
)
def new(
    dataset: options.Dataset,
    asked: learning.Asked,
    scene: Annotated[
        str | None, typer.Option("--scene", metavar="SCENE", help="By default, named as the dataset.")
    ] = None,
    features: Features = None,
    budget: options.Budget = 60,
    no_publish: NoPublish = False,
    rollout: Rollout = False,
    label: Label = False,
    votes: Votes = 3,
    later: Annotated[bool, typer.Option("--later", help="Leave it pending.")] = False,
    as_json: options.Json = False,
) -> None:
    """Begin a training on a stored dataset, and return at once."""
    asked |= {"name": scene, "features": features, "budget": budget, "label": label, "votes": votes}
    asked |= {"publish": not no_publish, "rollout": rollout}
    show(connect().trainings.create(None, start=not later, dataset=dataset, **asked), as_json, *_SHOWN)


@group.command("show")
def show_training(training: Training, as_json: options.Json = False) -> None:
    """Show where a training stands."""
    show(connect().trainings.get(training), as_json, *_SHOWN, "steps", "moves", "failure.message", "url")


@group.command()
def watch(training: Training, as_json: options.Json = False) -> None:
    """Follow a training until it ends, and print its result."""
    from noria.cli.following import conclude, follow, invite

    client = connect()
    conclude(client, follow(client, training, invite), as_json)


@group.command()
def start(training: Training, as_json: options.Json = False) -> None:
    """Start a training that is pending or has failed. Its search goes on from where it was."""
    show(connect().trainings.start(training), as_json, *_SHOWN)


@group.command()
def stop(training: Training, as_json: options.Json = False) -> None:
    """Put a training back to pending, and free its slot. Votes already cast are kept."""
    show(connect().trainings.stop(training), as_json, *_SHOWN)


@group.command()
def again(
    training: Training,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default the same, in its latest version.")
    ] = None,
    budget: Annotated[float | None, typer.Option(metavar="SECONDS", help="By default, the same.")] = None,
    as_json: options.Json = False,
) -> None:
    """Begin a new training for the same scene, and return at once."""
    show(connect().trainings.again(training, dataset=dataset, budget=budget), as_json, *_SHOWN)


@group.command("close-labelling")
def close_labelling(training: Training) -> None:
    """End a training's labelling with the votes that it has. It goes on to train."""
    connect().trainings.close_labelling(training)
    typer.echo(f"Closed the round of training {training}.")


@group.command()
def delete(training: Training, yes: Yes = False) -> None:
    """Delete a training, and the model version that it made."""
    confirm(f"Delete training {training}, and any model version that it made?", yes)
    connect().trainings.delete(training)
    typer.echo(f"Deleted training {training}.")
