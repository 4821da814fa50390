"""ONNX Runtime's graph fusion, as far as its result runs on every provider."""

import tempfile
from pathlib import Path

import onnx
import onnxruntime

from noria_components.runtime.sessions import bounded_options

# It wraps a transformer's products in reshapings to fixed sizes, which hide its layers from other methods.
_LEFT = ["MatMulAddFusion"]


def fused(network: bytes) -> onnx.ModelProto:
    """Higher levels write one provider's own operators, or one CPU's layout. A session adds those itself."""
    with tempfile.TemporaryDirectory() as folder, bounded_options(network) as options:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(Path(folder, "fused.onnx"))
        onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"], disabled_optimizers=_LEFT)
        model = onnx.load(options.optimized_model_filepath)
    # ONNX Runtime lists every domain that it knows, and other runtimes would refuse them.
    used = {"", *_domains(model.graph)}
    kept = [one for one in model.opset_import if one.domain in used]
    model.ClearField("opset_import")
    model.opset_import.extend(kept)
    return model


def _domains(graph: onnx.GraphProto) -> set[str]:
    inner = (one.g for node in graph.node for one in node.attribute if one.HasField("g"))
    return {node.domain for node in graph.node}.union(*map(_domains, inner))
