"""A workspace with something on its pages, made with no service running."""

from noria_pipelines.datasets import adding, uploads
from noria_pipelines.datasets.records import NewDataset, NewVersion
from noria_pipelines.runs.control import create_training
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.scenes.editing import create_scene
from noria_pipelines.scenes.records import NewScene
from tests.samples import TARGET, customers, saved


def uploaded(context, file):
    upload = uploads.begin(context).id
    with uploads.receiving(context, upload, file.name, 0, None) as write:
        write(file.read_bytes())
    return upload


def add_dataset(context, file, name="churn", **options):
    return adding.create_dataset(
        context, NewDataset(name=name, upload=uploaded(context, file), **{"target": TARGET} | options)
    )


def add_version(context, file, name="churn", **options):
    return adding.add_version(context, name, NewVersion(upload=uploaded(context, file), **options))


def furnish(context, folder):
    create_scene(context, NewScene(kind="table-classification", name="Départs cet été", code="churn"))
    add_dataset(context, saved(customers(100), folder / "a.csv"))
    add_version(context, saved(customers(130)[100:], folder / "b.csv"))
    return create_training(context, RunRequest(dataset="churn"), start=False)


def pages_of(workspace, training=1):
    inside = (
        *(
            "",
            "?days=90",
            "scenes",
            "scenes/churn",
            "scenes/churn/ready",
            "new-scene",
            "new-scene?kind=table-regression",
        ),
        *(
            "datasets",
            "new-dataset?scene=churn",
            "datasets/churn",
            "datasets/churn/validation",
            "datasets/churn/versions",
        ),
        *(
            "datasets/churn/difference?before=1&after=2",
            "datasets/churn/settings",
            "new-training?scene=churn",
        ),
        *(
            "trainings",
            "trainings?q=churn&state=pending",
            f"trainings/{training}",
            "models",
            "models?state=unpublished",
        ),
        *("services", "services?order=calls", "labelling", "members", "invitations", "audit"),
    )
    return [*(f"/w/{workspace}/{page}" for page in inside), "/accounts/me", "/admin/workspaces"]
