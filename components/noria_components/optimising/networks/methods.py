"""The methods, each of which rewrites every network of a folder that it fits."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator

import onnx

from noria_components.optimising.method import Stage, Task, Variant
from noria_components.optimising.networks import channels, layers
from noria_components.optimising.networks.feeds import Feed, recorded
from noria_components.optimising.networks.fusing import fused
from noria_components.training.model_folder import write_folder
from noria_core.errors import Refusal

# Of the time that is left: for recording the networks' inputs, and for all but writing the result.
_RECORDING, _WORKING = 0.25, 0.9


class Rewriting(ABC):
    stage, learns = Stage.ENCODE, False
    rows = 0  # How many training rows it can use.

    def unfit(self, model: onnx.ModelProto) -> str | None:
        """What follows a network's name in the sentence that says why it is left alone."""
        return None if layers.weights_by_layer(model.graph) else "has no layers with 32-bit weights"

    @abstractmethod
    def rewritten(self, network: bytes, feeds: list[Feed], deadline: float, seed: int) -> bytes: ...

    def obstacle(self, task: Task) -> str | None:
        if not (reasons := self._reasons(task)):
            return "The model has no ONNX network."
        if all(reasons.values()):
            return " ".join(filter(None, reasons.values()))
        return "It needs data, for the training rows." if self.rows and not len(task.train) else None

    def variants(self, task: Task) -> Iterator[Variant]:
        manifest, reasons = task.model.manifest, self._reasons(task)
        files = {name: (task.folder / name).read_bytes() for name in manifest.files}
        names = [name for name, reason in reasons.items() if not reason]
        rows, end = task.train.rows(self.rows), time.monotonic() + _WORKING * task.left_s
        feeds = recorded(manifest, files, rows, time.monotonic() + _RECORDING * task.left_s) if rows else {}
        for done, name in enumerate(names):
            if self.rows and not feeds.get(name):
                raise Refusal(f"None of the training rows reached {name}.")
            deadline = time.monotonic() + (end - time.monotonic()) / (len(names) - done)
            files[name] = self.rewritten(files[name], feeds.get(name, []), deadline, task.seed)
        write_folder(folder := task.scratch / "model", manifest, files)
        kept = tuple(f"{reason} It stays as it was." for reason in reasons.values() if reason)
        yield Variant(folder, warnings=kept)

    def _reasons(self, task: Task) -> dict[str, str | None]:
        names = task.model.manifest.networks
        found = {name: self.unfit(fused((task.folder / name).read_bytes())) for name in names}
        return {name: reason and f"{name} {reason}." for name, reason in found.items()}


class Fuse(Rewriting):
    def unfit(self, model: onnx.ModelProto) -> str | None:
        return None

    def rewritten(self, network: bytes, feeds: list[Feed], deadline: float, seed: int) -> bytes:
        return bytes(fused(network).SerializeToString())


class Half(Rewriting):
    def rewritten(self, network: bytes, feeds: list[Feed], deadline: float, seed: int) -> bytes:
        from noria_components.optimising.networks.quantising import halved

        return halved(network)


class DynamicInt8(Rewriting):
    def unfit(self, model: onnx.ModelProto) -> str | None:
        if layers.is_convolutional(model.graph):
            return "is mostly convolutions, which get faster only with calibrated int8"
        return super().unfit(model)

    def rewritten(self, network: bytes, feeds: list[Feed], deadline: float, seed: int) -> bytes:
        from noria_components.optimising.networks.quantising import dynamic

        return dynamic(network)


class Int8(Rewriting):
    rows = 128

    def rewritten(self, network: bytes, feeds: list[Feed], deadline: float, seed: int) -> bytes:
        from noria_components.optimising.networks.quantising import calibrated

        return calibrated(network, feeds)


class Prune(Rewriting):
    stage, learns, rows = Stage.RESHAPE, True, 50_000

    def unfit(self, model: onnx.ModelProto) -> str | None:
        channels.simplify(model)
        can_lose = len(channels.pinned_layers(model.graph)) < len(channels.plain_layers(model.graph))
        return super().unfit(model) or (None if can_lose else "has no layer that can lose channels")

    def rewritten(self, network: bytes, feeds: list[Feed], deadline: float, seed: int) -> bytes:
        from noria_components.optimising.networks.pruning import pruned

        return pruned(network, feeds, deadline, seed)


class Distil(Rewriting):
    stage, learns, rows = Stage.RESHAPE, True, 50_000

    def unfit(self, model: onnx.ModelProto) -> str | None:
        if odd := next(
            (one.name for one in model.graph.output if not _is_vector(one.type.tensor_type)), None
        ):
            return f'gives "{odd}", and a student gives only vectors of numbers, one for each row'
        return super().unfit(model)

    def rewritten(self, network: bytes, feeds: list[Feed], deadline: float, seed: int) -> bytes:
        from noria_components.optimising.networks.distilling import distilled

        return distilled(network, feeds, deadline, seed)


def _is_vector(tensor: onnx.TypeProto.Tensor) -> bool:
    lengths = [axis.dim_value for axis in tensor.shape.dim]
    return tensor.elem_type == onnx.TensorProto.FLOAT and all(length == 1 for length in lengths[2:])
