"""`noria run`."""

from typing import Annotated

from noria.cli import learning, options
from noria.cli.connection import connect
from noria.cli.flags import flag
from noria.cli.learning import Features, Label, NoPublish, Rollout, Votes
from noria.cli.table_options import Reading, reads_tables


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
    from noria.cli.following import conclude, follow, invite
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
    conclude(client, follow(client, training["id"], invite), as_json)
