"""Reads a user's ONNX file, and refuses a graph that would reach other files or fill the memory."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import onnx
from google.protobuf.message import DecodeError, Message  # type: ignore[import-untyped]
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto
from onnx.external_data_helper import load_external_data_for_tensor, uses_external_data

from noria_components.runtime.graphs.ports import MAX_NUMBERS
from noria_components.runtime.providers import cause_of, runtime
from noria_components.tables.wording import listed, quoted
from noria_core.errors import Refusal, TooLarge

Found = TypeVar("Found", TensorProto, NodeProto)

# Protocol Buffers cannot hold 2 GiB.
MAX_BYTES = 2_000_000_000

# It holds code that was compiled for one provider, or the path of such code.
_COMPILED = "com.microsoft.EPContext"
_TOO_LARGE = f"is larger than {MAX_BYTES / 1e9:g} GB, which is the most that Noria reads as one graph."


def read_network(path: Path) -> bytes:
    """In one piece, with the external data that lies beside it."""
    network: bytes = read_graph(path).SerializeToString()
    return network


def read_graph(path: Path) -> ModelProto:
    if not path.is_file():
        raise Refusal(f"{path} is not a file.")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise TooLarge(f"{path.name} {_TOO_LARGE}")
    model = parse(path.read_bytes(), path.name)
    for tensor in filter(uses_external_data, within(model, TensorProto)):
        size += _load_beside(tensor, path, MAX_BYTES - size)
    return model


def holds_graph(content: bytes) -> bool:
    """Even one that `parse` refuses, since ONNX Runtime is less strict."""
    try:
        return bool(ModelProto.FromString(content).HasField("graph"))
    except DecodeError:
        return False


def parse(network: bytes, name: str) -> ModelProto:
    try:
        model: ModelProto = ModelProto.FromString(network)
    except DecodeError:
        raise Refusal(f"{name} is not an ONNX file, or was cut short. Export or copy it again.") from None
    if not (model.graph.output and model.opset_import):
        raise Refusal(f"{name} holds no whole ONNX graph. It may be cut short: export or copy it again.")
    if not all(map(_is_text, _words(model))):
        raise Refusal(f"{name} is damaged: a name in it is not text. Export or copy it again.")
    return model


def require_runnable(model: ModelProto, name: str) -> None:
    if any(map(uses_external_data, within(model, TensorProto))):
        raise Refusal(f"{name} keeps weights in other files. Import it from the folder that has them.")
    if _COMPILED in map(operator_of, within(model, NodeProto)):
        raise Refusal(
            f"{name} holds compiled code ({_COMPILED}). Import the graph that it was compiled from."
        )
    if unknown := sorted({operator_of(node) for node in unknown_nodes(model)}):
        raise Refusal(
            f"{name} uses operators that ONNX Runtime lacks: {listed(unknown, 10)}. No library of custom "
            "operators is loaded, so export it with standard ones, or cut the graph before them."
        )
    require_bounded(model, name)


def require_bounded(model: ModelProto, name: str) -> None:
    """Of what the file declares. What is computed meets the session's own limit."""
    declared = sum(math.prod(map(abs, one.dims)) for one in _messages(model) if hasattr(one, "dims"))
    # No type packs more than eight numbers into a byte, and a sparse tensor is spread out when it is loaded.
    if declared > 8 * model.ByteSize() + MAX_NUMBERS:
        raise TooLarge(f"{name} declares {declared:,} weights, far more than it holds.")


def unknown_nodes(model: ModelProto) -> list[NodeProto]:
    """Those that neither ONNX Runtime nor a function of the model defines."""
    schemas = runtime().capi.onnxruntime_pybind11_state.get_all_operator_schema()
    known = {_named(one.domain, one.name) for one in (*schemas, *model.functions)}
    return [node for node in within(model, NodeProto) if operator_of(node) not in known]


def operator_of(node: NodeProto) -> str:
    return _named(node.domain, node.op_type)


def values_of(model: ModelProto) -> dict[str, ValueInfoProto]:
    """The outer graph's values by name, with the types and shapes that ONNX can work out."""
    try:
        graph = onnx.shape_inference.infer_shapes(model).graph
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError, ValueError, RuntimeError):
        graph = model.graph
    weights = [
        onnx.helper.make_tensor_value_info(one.name, one.data_type, one.dims) for one in graph.initializer
    ]
    return {value.name: value for value in (*graph.value_info, *graph.output, *graph.input, *weights)}


def within(message: Message, kind: type[Found]) -> Iterator[Found]:
    """At any depth: in inner graphs, functions, attributes and sparse tensors."""
    return (part for part in _messages(message) if isinstance(part, kind))


def _messages(message: Message) -> Iterator[Any]:
    yield message
    if isinstance(message, TensorProto | ValueInfoProto):
        return
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if isinstance(value, Message) else value:
                yield from _messages(part)


def _words(model: ModelProto) -> Iterator[object]:
    yield from (model.producer_name, model.producer_version, *(one.domain for one in model.opset_import))
    for part in _messages(model):
        yield getattr(part, "name", "")
        if isinstance(part, NodeProto):
            yield from (part.op_type, part.domain, *part.input, *part.output)
        elif isinstance(part, ValueInfoProto):
            yield from (size.dim_param for size in part.type.tensor_type.shape.dim)


def _is_text(word: object) -> bool:
    """Protocol Buffers give bytes for a string that is not UTF-8."""
    return isinstance(word, str)


def _named(domain: str, operator: str) -> str:
    return operator if domain in ("", "ai.onnx") else f"{domain}.{operator}"


def _load_beside(tensor: TensorProto, path: Path, room: int) -> int:
    """ONNX refuses a place outside the folder, and a link."""
    entries = {entry.key: str(entry.value) for entry in tensor.external_data}
    place = entries.get("location", "")
    try:
        if not (file := (path.parent / place).resolve()).is_relative_to(path.parent.resolve()):
            raise Refusal(f"{path.name} names weights outside its own folder: {quoted(place)}.")
        if not file.is_file():
            raise Refusal(f"{path.name} keeps weights in {quoted(place)}, which is not beside it.")
        if int(entries.get("length") or file.stat().st_size) > room:
            raise TooLarge(f"{path.name} with its weights {_TOO_LARGE}")
        load_external_data_for_tensor(tensor, str(path.parent))
    except (onnx.checker.ValidationError, OSError, ValueError, TypeError) as error:
        raise Refusal(
            f"{path.name} cannot read its weights from {quoted(place)}: {cause_of(error)}."
        ) from None
    return len(tensor.raw_data)
