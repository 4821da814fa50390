"""Describes an ONNX file, or each file of a model folder."""

import io
import math
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto

from noria_components.inspecting.reading import operator_of, parse, read_graph, values_of, within
from noria_components.inspecting.records import Inspection, Network, Operator, Part, Value
from noria_components.inspecting.support import lacking
from noria_components.runtime.manifest import Member
from noria_components.runtime.model import read_folder
from noria_components.runtime.providers import CPU, Unavailable, require_provider

_MOST_OPERATORS = 5000
_LEAVES = re.compile(rb"^num_leaves=(\d+)", re.MULTILINE)
# Integers of these types are shapes, axes and places, which nobody learned.
_PLACES = (TensorProto.INT64, TensorProto.BOOL, TensorProto.STRING)


def inspect(path: Path, target: str | None = None) -> Inspection:
    """`target` is a provider of this machine. No code that came with a model is loaded."""
    provider = require_provider(target or CPU).name
    if not path.is_dir():
        network = _network(path.name, read_graph(path), provider)
        return Inspection(
            kind=None,
            target=provider,
            bytes=network.bytes,
            parameters=network.parameters,
            networks=(network,),
        )
    manifest, files = read_folder(path)
    regional = (
        [one for region in manifest.routing.regions for one in region.members] if manifest.routing else []
    )
    members = {member.file: member for member in (*manifest.members, *regional)}
    graphs = [
        name
        for name in files
        if name.endswith(".onnx") or (name in members and members[name].format == "onnx")
    ]
    networks = tuple(_network(name, parse(files[name], name), provider) for name in graphs)
    parts = tuple(_part(name, files[name], members.get(name)) for name in files if name not in graphs)
    return Inspection(
        kind=manifest.kind,
        target=provider,
        bytes=sum(map(len, files.values())),
        parameters=sum(one.parameters for one in networks) + sum(one.parameters for one in parts),
        networks=networks,
        parts=parts,
    )


def _network(file: str, model: ModelProto, provider: str) -> Network:
    content, graph, values = model.SerializeToString(), model.graph, values_of(model)
    weights = {one.name: _numbers(one) for one in graph.initializer}
    try:
        lacks, fault = lacking(content, provider), None
    except Unavailable as error:
        lacks, fault = {}, str(error)
    nodes = list(within(model, NodeProto))
    return Network(
        file=file,
        bytes=len(content),
        parameters=sum(map(_numbers, within(model, TensorProto))) + sum(map(_listed_numbers, nodes)),
        producer=f"{model.producer_name} {model.producer_version}".strip(),
        opsets={one.domain or "ai.onnx": one.version for one in model.opset_import},
        inputs=tuple(_value(one.name, values) for one in graph.input if one.name not in weights),
        outputs=tuple(_value(one.name, values) for one in graph.output),
        counts=dict(Counter(map(operator_of, nodes)).most_common()),
        operators=tuple(_operator(node, values, weights) for node in graph.node[:_MOST_OPERATORS]),
        lacking=lacks,
        fault=fault,
    )


def _operator(node: NodeProto, values: Mapping[str, ValueInfoProto], weights: Mapping[str, int]) -> Operator:
    own = sum(map(_numbers, within(node, TensorProto))) + _listed_numbers(node)
    return Operator(
        name=node.name,
        type=operator_of(node),
        inputs=tuple(_value(name, values) for name in node.input if name),
        outputs=tuple(_value(name, values) for name in node.output if name),
        parameters=own + sum(weights.get(name, 0) for name in node.input),
    )


def _value(name: str, values: Mapping[str, ValueInfoProto]) -> Value:
    described = values.get(name, ValueInfoProto()).type
    if not described.HasField("tensor_type"):
        kind = described.WhichOneof("value")
        return Value(name=name, type=kind and kind.removesuffix("_type"), shape=None)
    tensor = described.tensor_type
    sizes = (
        size.dim_value if size.HasField("dim_value") else size.dim_param or None for size in tensor.shape.dim
    )
    return Value(
        name=name, type=_type(tensor.elem_type), shape=tuple(sizes) if tensor.HasField("shape") else None
    )


def _type(code: int) -> str | None:
    name = TensorProto.DataType.Name(code).lower() if code and code in TensorProto.DataType.values() else ""
    return {"float": "float32", "double": "float64"}.get(name, name or None)


def _numbers(tensor: TensorProto) -> int:
    return 0 if tensor.data_type in _PLACES or not tensor.dims else math.prod(tensor.dims)


def _listed_numbers(node: NodeProto) -> int:
    """Trees and linear models keep theirs in attributes."""
    if node.domain != "ai.onnx.ml":
        return 0
    return sum(len(one.floats) for one in node.attribute if one.name != "nodes_hitrates")


def _part(file: str, content: bytes, member: Member | None) -> Part:
    leaves = [int(count) for count in _LEAVES.findall(content)] if member else []
    return Part(
        file=file,
        bytes=len(content),
        algorithm=member.algorithm if member else None,
        weight=member.weight if member else None,
        parameters=sum(2 * count - 1 for count in leaves) or _stored_numbers(file, content),
        trees=len(leaves) or None,
    )


def _stored_numbers(file: str, content: bytes) -> int:
    if not file.endswith((".npy", ".npz")):
        return 0
    stored = np.load(io.BytesIO(content), allow_pickle=False)
    arrays = [stored] if isinstance(stored, np.ndarray) else stored.values()
    return sum(array.size for array in arrays if array.dtype.kind == "f")
