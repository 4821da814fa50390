"""`noria run`, and `noria trainings` for the life of each training."""

from typing import TYPE_CHECKING, Annotated

import typer

from noria.cli import learning, options
from noria.cli.connection import connect
from noria.cli.flags import flag
from noria.cli.output import Yes, confirm, show
from noria.cli.table_options import Reading, reads_tables

if TYPE_CHECKING:
    from noria.cli.progress import Display
    from noria_pipelines.runs.status import TrainingStatus

group = typer.Typer()
Training = Annotated[
    str, typer.Argument(metavar="ID", help="The training's id, or that of its run in Airflow.")
]
_SHOWN = ("id", "state", "scene", "data.dataset", "version", "created_by", "created_at")


Features = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A feature set to join as of each row's time. Repeatable."),
]
NoPublish = Annotated[
    bool, typer.Option("--no-publish", help="Register and judge the version, but keep it off the market.")
]
Rollout = Annotated[
    bool, typer.Option("--rollout", help="Publish in stages, and roll back on errors or worse accuracy.")
]
Label = Annotated[bool, flag("--label", None, "Have people vote on the rows without a target.", "Labelling")]
Votes = Annotated[int, flag("--votes", "N", "How many people vote on each row.", "Labelling")]


@learning.asking(learning.GOAL | learning.OPTIONS)
@reads_tables()
def run(
    data: options.Data,
    asked: learning.Asked,
    test: learning.Test = None,
    name: options.Name = None,
    sensitive: options.Sensitive = None,
    features: Features = None,
    budget: options.Budget = 60,
    no_publish: NoPublish = False,
    rollout: Rollout = False,
    label: Label = False,
    votes: Votes = 3,
    classes: Annotated[
        list[str] | None, flag("--class", "LABEL", "A class that the file lacks. Repeatable.", "Labelling")
    ] = None,
    cpus: Annotated[int | None, flag("--cpus", "N", "By default a node's, up to 8.", "Slot")] = None,
    gpus: Annotated[float | None, flag("--gpus", "N", "By default one, if there is any.", "Slot")] = None,
    gpu_model: Annotated[str | None, flag("--gpu-model", "NAME", "Part of its name.", "Slot")] = None,
    cluster: Annotated[str | None, flag("--cluster", "CODE", "By default, training.", "Slot")] = None,
    priority: Annotated[str | None, flag("--priority", "LEVEL", "low, normal or high.", "Slot")] = None,
    shards: Annotated[int | None, flag("--shards", "N", "The most slots to spread over.", "Slot")] = None,
    memory_mb: Annotated[
        int | None, flag("--memory-mb", "N", "By default it follows from the data.", "Slot")
    ] = None,
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """Take data all the way to a served model, through Airflow. Starts the services if need be."""
    from noria.cli.following import conclude, follow
    from noria.cli.services import start_services
    from noria_components.labels.media import holds_media
    from noria_components.tables.sources import find_sources
    from noria_core.settings import load_settings
    from noria_pipelines.runs.records import RunRequest

    goal = asked | {"name": name, "sensitive": sensitive, "features": features, "budget": budget}
    labelling = {"label": label, "votes": votes, "classes": classes}
    slot: dict[str, object] = {"cpus": cpus, "gpus": gpus, "gpu_model": gpu_model, "memory_mb": memory_mb}
    slot |= {"cluster": cluster, "priority": priority, "shards": shards}
    release = {"publish": not no_publish, "rollout": rollout}
    request = RunRequest.parse({**goal, **labelling, **slot, **release, **dict(reading)})
    settings = load_settings()
    # A first start takes minutes, so what can be refused without the services is refused before it.
    for path in filter(None, (data, test)):
        if not holds_media(path):
            find_sources(path, path.name)
    if not (settings.url or settings.paths.secrets_file.exists()):
        from noria_pipelines.local.reading import opened
        from noria_pipelines.runs.admission import admit_table

        with opened(data, reading, request.goal(), test=test) as read:
            admit_table(read.table, read.goal, read.items, options=request.options(), label=label)
    if settings.url is None:
        start_services(settings)
    client = connect()
    given = request.model_dump(mode="json", exclude_defaults=True)
    training = client.trainings.create(data, test=test, **given)
    conclude(client, follow(client, training["id"], _invite), as_json)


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
    from noria.cli.following import conclude, follow

    client = connect()
    conclude(client, follow(client, training, _invite), as_json)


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


def _invite(status: "TrainingStatus", display: "Display") -> None:
    if status.assignment:
        # With those that a model has yet to pick, so that each round does not say it again.
        items = sum(status.assignment.counts.values())
        display.once(
            f"  {items:,} rows wait for {status.assignment.copies} votes each: "
            f"{status.assignment.url}\n"
            f"  To invite an annotator: noria members invite NAME annotator\n"
            f"  To go on with the votes so far: noria trainings close-labelling {status.id}"
        )
