"""Reads a Keras file or a SavedModel. A Lambda layer is code, and a graph can read and write files."""

from __future__ import annotations

import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

_OPSET, _USUAL = "18", "serving_default"


def _saved_model(folder: Path) -> tuple[Any, str]:
    loaded = tf.saved_model.load(str(folder / "model"))
    names = [name for name in loaded.signatures if not name.startswith("_")]
    if _USUAL not in names and len(names) != 1:
        sys.exit(f"it needs one signature or one named {_USUAL}, and has {', '.join(names) or 'none'}")
    return loaded, _USUAL if _USUAL in names else names[0]


def _keras_model(file: Path) -> tuple[Any, Any]:
    """The model, and a function of its inputs by name."""
    sys.path.insert(0, str(file.parent))
    # Importing a module registers its layers.
    for module in file.parent.glob("*.py"):
        __import__(module.stem)
    model = keras.models.load_model(file, compile=False, safe_mode=False)
    if not getattr(model, "inputs", None):
        sys.exit("it is a subclassed model, whose inputs are not known. Bring the folder of model.export()")
    specs = [tf.TensorSpec(one.shape, one.dtype, one.name) for one in model.inputs]
    form = specs[0] if isinstance(model, keras.Sequential) else model.input

    def serve(*tensors: Any) -> dict[str, Any]:
        outputs = model(tf.nest.pack_sequence_as(form, list(tensors)), training=False)
        names = sorted(outputs) if isinstance(outputs, dict) else getattr(model, "output_names", ["output"])
        return dict(zip(names, tf.nest.flatten(outputs), strict=True))

    return model, tf.function(serve, input_signature=specs)


def _keras_file(folder: Path) -> Path | None:
    return next((file for file in (folder / "model.keras", folder / "model.h5") if file.exists()), None)


def load(folder: Path, settings: dict[str, Any]) -> Callable[[dict[str, Any]], dict[str, Any]]:
    if file := _keras_file(folder):
        held, function = _keras_model(file)
        function = function.get_concrete_function()
    else:
        held, name = _saved_model(folder)
        function = held.signatures[name]
    specs = tf.nest.flatten(function.structured_input_signature)

    # The function refers only weakly to the variables of `held`.
    def answer(feed: dict[str, Any], held: Any = held) -> dict[str, Any]:
        started = time.perf_counter()
        tensors = [tf.constant(feed[spec.name], spec.dtype) for spec in specs]
        given = (
            function(*tensors)
            if file
            else function(**{s.name: t for s, t in zip(specs, tensors, strict=True)})
        )
        outputs = {name: _plain(tensor) for name, tensor in given.items()}
        return {"outputs": outputs, "seconds": time.perf_counter() - started}

    return answer


def _plain(tensor: Any) -> Any:
    if tensor.dtype != tf.string:
        return tensor.numpy()
    return tf.nest.map_structure(bytes.decode, tensor.numpy().tolist())


def main(folder: str) -> None:
    from tf2onnx import convert

    if file := _keras_file(Path(folder)):
        model, function = _keras_model(file)
        archive = keras.export.ExportArchive()
        archive.track(model)
        archive.add_endpoint(_USUAL, function, input_signature=function.input_signature)
        archive.write_out(saved := "saved", verbose=False)
        name, framework, parameters = _USUAL, f"Keras {keras.__version__}", model.count_params()
    else:
        loaded, name = _saved_model(Path(folder))
        saved, framework = f"{folder}/model", f"TensorFlow {tf.__version__}"
        parameters = sum(math.prod(one.shape) for one in loaded.signatures[name].variables) or None
    # Only its command takes a SavedModel.
    sys.argv[1:] = [
        "--saved-model",
        saved,
        "--signature_def",
        name,
        "--opset",
        _OPSET,
        "--output",
        "graph.onnx",
    ]
    convert.main()
    Path("about.json").write_text(json.dumps({"framework": framework, "parameters": parameters}))


if __name__ == "__main__":
    main(*sys.argv[1:])
