"""Published listings with real model folders, made without MLflow."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

from noria_core.database.base import now
from noria_core.database.tables import ListedVersion, Listing, Scene
from noria_pipelines.market.categories import place_of
from noria_pipelines.market.gateway import rebuild_snapshot
from tests.serving.models import CLASSES, write_model


@cache
def _model(classes, offset):
    """The folder lasts as long as the cache holds its keeper."""
    keeper = tempfile.TemporaryDirectory(prefix="noria-model-")
    return write_model(Path(keeper.name), classes=classes, offset=offset), keeper


def add_listing(
    context, code="churn", *, versions=(1,), kind="table-classification", name=None, description="", **columns
):
    """The last version is live. Each answers `tests.serving.models.ROW`; a regressor's adds 100 a version."""
    scene = context.add(
        Scene(code=code, name=name or code, kind=kind, description=description, created_by=context.actor)
    )
    listed = []
    for number in versions:
        folder = Path("bentos", f"{scene.id}-{number}", "src", "model")
        source, _ = _model((), 100 * number) if kind == "table-regression" else _model(CLASSES, 0)
        shutil.copytree(source, context.settings.paths.root / folder)
        place = {"bento": f"{code}:{number}", "folder": str(folder), "created_by": context.actor}
        listed.append(ListedVersion(workspace=context.workspace, version=number, **place))
    category, subcategory = place_of(kind)
    usual = {"state": "published", "type": "api", "live_version": versions[-1], "published_at": now()}
    usual |= {"category": category, "subcategory": subcategory}
    listing = context.add(Listing(scene_id=scene.id, versions=listed, **usual | columns))
    rebuild_snapshot(context.settings)
    return listing
