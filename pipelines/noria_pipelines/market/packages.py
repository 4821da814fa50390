"""The two forms in which a version is published: a Bento for the gateway, and a zip to take away."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from noria_core.context import Context
from noria_core.environments.building import ensure_for
from noria_core.errors import NotFound
from noria_core.model_folders import CAPABILITY_FILE
from noria_core.names import qualified
from noria_core.records import Record
from noria_pipelines.apart import apart
from noria_pipelines.scenes.lookup import get_scene


class Built(Record):
    version: int
    bento: str
    folder: str


def package_file(context: Context, scene_id: int, number: int) -> Path:
    return context.folder / "packages" / f"{scene_id}-v{number}.zip"


def exports_folder(context: Context, scene_id: int, number: int) -> Path:
    return package_file(context, scene_id, number).with_suffix("")


def drop_packages(context: Context, scene_id: int, number: int) -> None:
    package_file(context, scene_id, number).unlink(missing_ok=True)
    shutil.rmtree(exports_folder(context, scene_id, number), ignore_errors=True)


@contextmanager
def downloaded(context: Context, code: str, number: int) -> Iterator[Path]:
    """The version's MLflow model, for as long as the block lasts."""
    from noria_pipelines.registry import client as registry

    with registry.connect(context) as client:
        version = registry.get_version(client, code, number)
        with registry.downloaded(client, version, registry.MODEL_ARTIFACT) as folder:
            yield folder


def zip_folder(folder: Path, file: Path) -> None:
    Path(shutil.make_archive(str(file.with_suffix(".draft")), "zip", folder)).replace(file)


@apart
def build(context: Context, code: str, number: int | None) -> Built:
    from noria_pipelines.packaging.bento import build_bento
    from noria_pipelines.packaging.pyfunc import MODEL_FOLDER
    from noria_pipelines.registry import client as registry

    home = context.settings.paths
    with registry.connect(context) as client:
        number = number or registry.champion_number(client, code)
        if number is None:
            raise NotFound(f'No version of "{code}" has passed the gate. Name the one to publish.')
        with registry.downloaded(
            client, registry.get_version(client, code, number), registry.MODEL_ARTIFACT
        ) as folder:
            bento = build_bento(home, qualified(context.workspace, code), number, folder / MODEL_FOLDER)
            package = package_file(context, get_scene(context, code).id, number)
            # A capability is large and seldom taken away, so it is zipped when someone asks.
            if not package.exists() and not (bento.model_folder / CAPABILITY_FILE).exists():
                zip_folder(folder, package)
    ensure_for(bento.model_folder)
    return Built(version=number, bento=bento.tag, folder=str(bento.model_folder.relative_to(home.root)))


@apart
def try_package(package: Path, row: dict[str, Any]) -> dict[str, Any]:
    """Unpack, load and ask it, as someone who downloads it would."""
    import mlflow.pyfunc
    import pandas as pd

    with tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(package, folder)
        return {
            "predictions": mlflow.pyfunc.load_model(folder).predict(pd.DataFrame([row])).to_dict("records")
        }
