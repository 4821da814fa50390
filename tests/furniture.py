"""A workspace with something on its pages, made with no service running."""

import io
import zipfile

from PIL import Image

from noria_pipelines.datasets import adding, uploads
from noria_pipelines.datasets.records import NewDataset, NewVersion
from noria_pipelines.labelling.assignments import create_assignment
from noria_pipelines.labelling.history import ItemSearch, list_items
from noria_pipelines.labelling.plans import NewAssignment
from noria_pipelines.labelling.projects import ensure_project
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


def load_labels(portal, context, name, file, **options):
    url = f"/api/v1/workspaces/{context.workspace}/datasets/{name}/labels"
    return portal.owner.post(url, json={"upload": uploaded(context, file), **options})


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def picture(colour):
    Image.new("RGB", (200, 100), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def add_assignment(context, dataset="churn", project="care", **plan):
    plan = {"name": "First", "project": ensure_project(context, project).code, "scope": "all"} | plan
    return create_assignment(context, NewAssignment(dataset=dataset, start=False, **plan))


def furnish_labelling(context, folder):
    """After `furnish`. Returns the pages of what it adds."""
    add_dataset(context, zipped(folder / "a.zip", {"cat/a.png": picture("red")}), "pets", target=None)
    table, pets = add_assignment(context), add_assignment(context, "pets", labels=["cat", "dog"])
    tabs = [
        f"/w/{context.workspace}/datasets/pets{tab}" for tab in ("", "/items", "/validation", "/settings")
    ]
    return [*labelling_pages_of(context, table), *labelling_pages_of(context, pets), *tabs]


def labelling_pages_of(context, assignment):
    item = list_items(context, assignment.id, ItemSearch()).items[0].item
    inside = (
        f"projects/{assignment.project}",
        f"assignments/{assignment.id}",
        f"assignments/{assignment.id}/items",
        f"catalogue?parent={assignment.category}",
        f"new-assignment?dataset={assignment.dataset}",
        f"datasets/{assignment.dataset}/items/{item}",
    )
    return [f"/w/{context.workspace}/{page}" for page in inside]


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
            "scenes/churn/predictions",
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
        *("capabilities", "capabilities?group=face"),
        *("subscriptions", "subscribers", "statistics", "serving", "batches", "new-batch"),
        *("sources", "new-source", "new-relay", "feeds", "new-feed", "feature-sets", "lineage"),
        *(f"scenes/churn/{tab}" for tab in ("monitor", "gate", "loop", "lineage")),
        *("environments", "new-import?scene=churn"),
        *(f"new-import?takes={one}" for one in ("", "table", "image", "audio", "video", "text", "declared")),
        *("projects", "new-assignment", "catalogue", "datasets/churn/items", "jobs", "new-job"),
    )
    outside = (
        "/accounts/me",
        "/admin/workspaces",
        "/cluster",
        "/cluster/nodes",
        "/cluster/clusters/training",
    )
    return [*(f"/w/{workspace}/{page}" for page in inside), *outside]
