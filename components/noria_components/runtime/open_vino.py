"""OpenVINO's own runtime, with a session's methods. Its plugin for ONNX Runtime skips AMD's CPUs."""

import functools
import io
import sys
import threading
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from noria_components.runtime.providers import Unavailable

# OpenVINO would quietly compute float64 in float32, and takes no strings, maps or sequences from ONNX.
_EXACT = frozenset(
    f"tensor({name})" for name in ("float", "float16", "bool", "int8", "uint8", "int16", "int32", "int64")
)


@functools.cache
def _core() -> Any:
    # Importing its converter sends a usage report. Without these two, the package leaves the converter out.
    for module in ("openvino.tools.ovc", "openvino_telemetry"):
        sys.modules.setdefault(module, None)  # type: ignore[arg-type]
    return import_module("openvino").Core()


class Session:
    def __init__(self, network: bytes, plain: Any, threads: int) -> None:
        """`plain` is the network in ONNX Runtime, which has checked it and describes it."""
        self._inputs, self._outputs, self._about = (
            plain.get_inputs(),
            plain.get_outputs(),
            plain.get_modelmeta(),
        )
        require_exact(plain)
        settings = {
            # The default is bfloat16 where the processor has it, which keeps 8 bits of each number.
            "EXECUTION_MODE_HINT": "ACCURACY",
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,
        }
        compiled = _core().compile_model(_core().read_model(network), "CPU", settings)
        self._request, self._turn = compiled.create_infer_request(), threading.Lock()

    def run(self, names: Sequence[str] | None, feed: Mapping[str, Any], options: object = None) -> list[Any]:
        with self._turn:
            # By place, since an input loses its name to an operator that OpenVINO drops, such as Dropout.
            outputs = self._request.infer([feed[port.name] for port in self._inputs])
        return [outputs[name] for name in names or [port.name for port in self._outputs]]

    def get_inputs(self) -> Any:
        return self._inputs

    def get_outputs(self) -> Any:
        return self._outputs

    def get_modelmeta(self) -> Any:
        return self._about

    def get_providers(self) -> list[str]:
        return ["OpenVINOExecutionProvider"]


def require_exact(plain: Any) -> None:
    if inexact := sorted({port.type for port in (*plain.get_inputs(), *plain.get_outputs())} - _EXACT):
        raise Unavailable(f"OpenVINO does not keep {' or '.join(inexact)} exact")


def unconverted(network: bytes) -> set[str]:
    """The outputs of the operators that OpenVINO cannot read."""
    _core()
    reader = import_module("openvino.frontend").FrontEndManager().load_by_framework("onnx")
    operators = reader.convert_partially(reader.load(io.BytesIO(network))).get_ordered_ops()
    left = [
        one for one in operators if one.get_type_name().endswith(("FrameworkNode", "NotSupportedONNXNode"))
    ]
    return {name for one in left for output in one.outputs() for name in output.get_names()}
