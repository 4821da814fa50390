"""The things that can compute a case: the reference, torch's devices and ONNX Runtime's providers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from noria_components.checkup.cases import FAMILIES, Array, Case
from noria_components.runtime.providers import CPU
from noria_components.runtime.sessions import open_on

if TYPE_CHECKING:
    from onnx import ModelProto


class HandedBack(Exception):
    """The provider lacks an operator, so the values would say nothing about it."""


class Backend(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def mend(self) -> str: ...

    @property
    def judge(self) -> "Backend":
        """Whose values it must match."""

    def compute(self, case: Case) -> Array | None:
        """None if the case cannot be put to it."""


class Reference:
    """ONNX's definitions of its operators, in NumPy. It shares no kernel with torch or ONNX Runtime."""

    name, mend = "the reference", "Reinstall numpy and onnx."

    @property
    def judge(self) -> Backend:
        return self

    def compute(self, case: Case) -> Array:
        from onnx.reference import ReferenceEvaluator

        inputs = case.inputs()
        if case.numpy:
            return case.numpy(*(values.astype(np.float64) for values in inputs))
        return np.asarray(*ReferenceEvaluator(_network(case)).run(None, {"a": inputs[0]}))


@dataclass(frozen=True)
class TorchDevice:
    device: str

    @property
    def name(self) -> str:
        return f"torch on {self.device}"

    @property
    def mend(self) -> str:
        if self.device == "cpu":
            return "Reinstall torch, with LD_PRELOAD and LD_LIBRARY_PATH unset. Then test the memory."
        return (
            "Install a PyTorch that is built for this card and its driver. If other cards of its model pass, "
            "keep jobs off it with `noria node edit --set-aside`."
        )

    @property
    def judge(self) -> Backend:
        return Reference() if self.device == "cpu" else TorchDevice("cpu")

    def compute(self, case: Case) -> Array:
        import torch

        # TF32 keeps 10 bits of each number, which would pass for a fault.
        torch.backends.cudnn.allow_tf32 = False
        torch.manual_seed(0)
        inputs = (torch.from_numpy(values).to(self.device) for values in case.inputs())
        return np.asarray(case.torch(torch, *inputs).cpu())


@dataclass(frozen=True)
class OnnxProvider:
    provider: str

    @property
    def name(self) -> str:
        return f"ONNX on {self.provider}"

    @property
    def mend(self) -> str:
        if self.provider == CPU:
            return "Uninstall every onnxruntime package, since they share a folder, and install one again."
        return (
            "Install the release of this provider that suits ONNX Runtime and the device's driver. "
            "Until then, optimise models for another provider."
        )

    @property
    def judge(self) -> Backend:
        return Reference() if self.provider == CPU else OnnxProvider(CPU)

    def start(self) -> None:
        open_on(self.provider, _network(FAMILIES["linear"][0]).SerializeToString())

    def compute(self, case: Case) -> Array | None:
        from noria_components.inspecting.support import lacking

        if not case.onnx:
            return None
        network = _network(case).SerializeToString()
        if self.provider != CPU and lacking(network, self.provider):
            raise HandedBack
        return np.asarray(open_on(self.provider, network).run(None, {"a": case.inputs()[0]})[0])


def torch_devices() -> list[str]:
    import torch

    if (accelerator := torch.accelerator.current_accelerator(check_available=True)) is None:
        return ["cpu"]
    return ["cpu", *(f"{accelerator.type}:{number}" for number in range(torch.accelerator.device_count()))]


def _network(case: Case) -> "ModelProto":
    """Inputs after the first are weights, as in a model, so that the runtime packs and fuses them."""
    import onnx

    first, *weights = case.inputs()
    head = f'<ir_version: 9, opset_import: ["": 20]> case (float{list(first.shape)} a) => (float[] y)'
    network = onnx.parser.parse_model(f"{head} {{ {case.onnx} }}")
    network.graph.initializer.extend(map(onnx.numpy_helper.from_array, weights, "bc"))
    return onnx.shape_inference.infer_shapes(network)
