"""The importer of MLflow's model folders. What needs none of its code goes to its framework's importer."""

from dataclasses import replace
from pathlib import Path

from noria_components.importing.identifying import choose, importer
from noria_components.importing.mlmodel import MLMODEL, MLmodel, read_mlmodel
from noria_components.importing.protocol import Converted, Found, Request
from noria_components.tables.wording import printable
from noria_core.errors import Refusal

_OF_SCIKIT = ("sklearn.", "numpy.", "scipy.")


class MLflow:
    def find(self, source: Path) -> Found | None:
        if source.name == MLMODEL and source.is_file():
            raise Refusal(f"{MLMODEL} only describes a model. Give the folder that holds it.")
        if not (source / MLMODEL).is_file():
            return None
        name = printable(source.name)
        file = _own_file(read_mlmodel(source, name), source, name)
        return Found(source, runs_code=file is None or choose(file, name, None)[1].runs_code)

    def convert(self, request: Request) -> Converted:
        described = read_mlmodel(request.path, request.name)
        if (file := _own_file(described, request.path, request.name)) is None:
            from noria_components.importing.pyfunc_folder import import_pyfunc

            return import_pyfunc(request, described)
        format, found = choose(file, request.name, None)
        options = request.options
        # An estimator knows its columns better: it may drop some of the signature's.
        if not (options.columns or options.signature or "sklearn" in described.flavors):
            options = options.model_copy(update={"columns": described.column_names})
        return importer(format).convert(replace(request, path=found.path, options=options))


def _own_file(described: MLmodel, folder: Path, name: str) -> Path | None:
    """The framework's file, where that alone gives the model's answers."""
    flavour = described.flavour
    settings = described.flavors.get(flavour or "", {})
    if flavour in ("onnx", "xgboost") or settings.get("model_class") == "lightgbm.basic.Booster":
        inside = settings.get("data")
    elif flavour == "sklearn" and settings.get("serialization_format") == "skops":
        needed = settings.get("skops_trusted_types") or ()
        is_plain = isinstance(needed, list | tuple) and all(str(one).startswith(_OF_SCIKIT) for one in needed)
        inside = settings.get("pickled_model") if is_plain else None
    elif flavour == "pytorch" and (folder / "data" / "model.pt2").exists():
        inside = "data/model.pt2"
    else:
        inside = None
    if inside is None:
        return None
    file = folder / printable(str(inside))[:200]
    if not (file.is_file() and file.resolve().is_relative_to(folder.resolve())):
        raise Refusal(f"{name} lacks its file {printable(str(inside))[:200]}. Copy the whole folder again.")
    return file
