"""The built-in importers, but for the boosters' and MLflow's. Each imports what does its work late."""

import re
from pathlib import Path

from noria_components.importing.advice import advice_for
from noria_components.importing.finding import files_in, names_in, only_file, start_of, suffix_of
from noria_components.importing.protocol import Converted, Found, Request
from noria_core.environments.building import built_in
from noria_core.environments.records import OWN

# The first field of a model is the version of its format, and the next is one of a few.
_ONNX = re.compile(rb"\x08[\x03-\x1f][\x12\x1a\x22\x28\x32\x3a\x42]")
_HDF5 = b"\x89HDF"
_PICKLE = re.compile(rb"\x80[\x02-\x05]")


class Onnx:
    def find(self, source: Path) -> Found | None:
        def fits(file: Path) -> bool:
            return suffix_of(file) == ".onnx" or (file == source and bool(_ONNX.match(start_of(file, 3))))

        return _found(only_file(source, fits), runs_code=False)

    def convert(self, request: Request) -> Converted:
        import onnx

        from noria_components.importing.networks import write_network
        from noria_components.inspecting.reading import read_network

        write_network(request, read_network(request.path))
        return Converted(f"ONNX {onnx.__version__}", "onnx")


class ScikitLearn:
    def find(self, source: Path) -> Found | None:
        def fits(file: Path) -> bool:
            is_named = suffix_of(file) in (".pkl", ".pickle", ".joblib", ".sav") or ".joblib." in file.name
            return (
                is_named or (file == source and bool(_PICKLE.match(start_of(file, 2))))
            ) and not advice_for(file)

        safe = _found(only_file(source, is_skops), runs_code=False)
        return safe or _found(only_file(source, fits), runs_code=True)

    def convert(self, request: Request) -> Converted:
        from noria_components.importing.scikit import import_scikit

        return import_scikit(request, is_skops(request.path))


class PyTorch:
    def find(self, source: Path) -> Found | None:
        def fits(file: Path) -> bool:
            return suffix_of(file) == ".pt2" or any(one.endswith("/archive_format") for one in names_in(file))

        return _found(only_file(source, fits), runs_code=True)

    def convert(self, request: Request) -> Converted:
        from noria_components.importing.hosted import SCRIPTS, staged
        from noria_components.importing.networks import convert_network

        folder = staged(request, {"model.pt2": request.path})
        return convert_network(request, request.environment or OWN, SCRIPTS / "torch_program.py", folder)


class Keras:
    def find(self, source: Path) -> Found | None:
        def fits(file: Path) -> bool:
            is_named = suffix_of(file) in (".keras", ".h5", ".hdf5")
            return (is_named or "model.weights.h5" in names_in(file)) and not advice_for(file)

        return _found(only_file(source, fits), runs_code=True)

    def convert(self, request: Request) -> Converted:
        is_old = start_of(request.path, 4) == _HDF5 or suffix_of(request.path) in (".h5", ".hdf5")
        return _in_tensorflow(request, "model.h5" if is_old else "model.keras")


class TensorFlow:
    def find(self, source: Path) -> Found | None:
        graph = only_file(source, lambda file: file.name in ("saved_model.pb", "saved_model.pbtxt"))
        return _found(graph.parent if graph and source.is_dir() else None, runs_code=True)

    def convert(self, request: Request) -> Converted:
        return _in_tensorflow(request, "model")


class Caffe:
    def find(self, source: Path) -> Found | None:
        weights = only_file(source, lambda file: suffix_of(file) == ".caffemodel")
        described = next((file for file in files_in(source) if suffix_of(file) == ".prototxt"), None)
        return _found(weights or described, runs_code=False)

    def convert(self, request: Request) -> Converted:
        from noria_components.importing.caffe import import_caffe

        return import_caffe(request, request.environment or built_in("opencv4"))


def is_skops(file: Path) -> bool:
    return suffix_of(file) == ".skops" or "schema.json" in names_in(file)


def _found(path: Path | None, *, runs_code: bool) -> Found | None:
    return Found(path, runs_code) if path else None


def _in_tensorflow(request: Request, name: str) -> Converted:
    from noria_components.importing.hosted import SCRIPTS, staged
    from noria_components.importing.networks import convert_network

    environment, folder = (
        request.environment or built_in("tensorflow"),
        staged(request, {name: request.path}, code=True),
    )
    return convert_network(request, environment, SCRIPTS / "tensorflow_model.py", folder)
