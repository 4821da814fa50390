"""What to do with the files of formats that no importer reads."""

import re
from pathlib import Path

from noria_components.importing.finding import start_of, suffix_of

_PICKLE = b"\x80"
_SEARCHED_BYTES = 1 << 20
_AS_ONNX = (
    "which is retired. Bring it as ONNX: {}. Its training script can run as a job in a named environment."
)
_TORCH = (
    "is a PyTorch checkpoint or TorchScript, and Noria imports exported programs. Make one with "
    'torch.export.save(torch.export.export(model.eval(), (example,)), "model.pt2").'
)
_WEIGHTS = 'holds weights without their network. Save the whole model with model.save("model.keras").'
_MXNET = "is from MXNet, " + _AS_ONNX.format("mxnet.onnx.export_model writes that")
_CNTK = "is from CNTK, " + _AS_ONNX.format("model.save(name, format=cntk.ModelFormat.ONNX) writes that")
_THEANO = "is from Theano, " + _AS_ONNX.format("load its weights into the same layers in PyTorch or Keras")
_BY_ENDING = {
    (".pt", ".pth", ".ckpt", ".safetensors", "pytorch_model.bin"): _TORCH,
    (".weights.h5", ".index"): _WEIGHTS,
    (".params", "-symbol.json"): _MXNET,
    (".cntk", ".dnn", ".cmf"): _CNTK,
    (".pb",): "is a graph without its SavedModel. Convert it with `python -m tf2onnx.convert --graphdef`.",
    (".tflite",): "is for TensorFlow Lite. Convert it with `python -m tf2onnx.convert --tflite`.",
}
_BY_PICKLED_MODULE = {rb"(theano|lasagne|pylearn2)\.\w": _THEANO, rb"torch\._utils": _TORCH}


def advice_for(file: Path) -> str | None:
    """The rest of a sentence that starts with the file's name."""
    for endings, advice in _BY_ENDING.items():
        if file.name.lower().endswith(endings):
            return advice
    if suffix_of(file) not in (".pkl", ".pickle") and start_of(file, 1) != _PICKLE:
        return None
    start = start_of(file, _SEARCHED_BYTES)
    return next((advice for module, advice in _BY_PICKLED_MODULE.items() if re.search(module, start)), None)
