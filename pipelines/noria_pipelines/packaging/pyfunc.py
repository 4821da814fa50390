"""A model folder as an MLflow model: code and weights, with no pickle."""

import shutil
import tempfile
from pathlib import Path

import mlflow.pyfunc
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from noria_components.answer_fields import column_names
from noria_components.runtime import Manifest
from noria_components.runtime.model import checked_manifest
from noria_core.files import staged_folder
from noria_pipelines.packaging.shipping import pinned_requirements, ship_runtime

MODEL_FOLDER = "artifacts/model"

_CODE_FILE = "noria_model.py"


def save_pyfunc(model_folder: Path, destination: Path) -> None:
    """Write an MLflow model directory at `destination`, whole or not at all."""
    manifest = checked_manifest(model_folder)
    with tempfile.TemporaryDirectory() as scratch, staged_folder(destination) as draft:
        runtime = ship_runtime(Path(scratch), "mlflow_model", _CODE_FILE)
        # MLflow keeps an artifact's own folder name.
        model = model_folder
        if model.name != (name := Path(MODEL_FOLDER).name):
            model = shutil.copytree(model_folder, Path(scratch, name))
        mlflow.pyfunc.save_model(
            draft,
            python_model=str(Path(scratch, _CODE_FILE)),
            code_paths=[str(runtime)],
            artifacts={"model": str(model)},
            signature=_signature(manifest),
            input_example=pd.DataFrame([manifest.example]),
            pip_requirements=pinned_requirements(manifest, "mlflow", "pandas"),
            metadata={
                "kind": manifest.kind,
                "target": manifest.target,
                "input_types": {column.name: column.type.value for column in manifest.inputs},
            },
        )


def _signature(manifest: Manifest) -> ModelSignature:
    """Inputs are typed "any", and the runtime checks each cell.

    MLflow refuses int64 for a double and numbers for a string, and pandas picks those by what a file holds.
    """
    anything = AnyType()  # type: ignore[no-untyped-call]
    optional = manifest.optional_columns
    inputs = [ColSpec(anything, one.name, required=one.name not in optional) for one in manifest.inputs]
    types: dict[str, str | AnyType] = {
        "label": "string",
        "text": "string",
        "boxes": anything,
        "outputs": "string",
        "answer": "string",
    }
    names = column_names(manifest.fields, manifest.classes)
    outputs = [
        ColSpec(types.get(field, "double"), name)
        for field, name in zip([manifest.fields[0], *names[1:]], names, strict=True)
    ]
    return ModelSignature(Schema([*inputs]), Schema([*outputs]))
