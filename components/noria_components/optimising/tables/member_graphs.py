"""An ensemble as one ONNX graph. Each format's nodes repeat what its class in the runtime computes."""

import io
from collections.abc import Callable, Sequence
from functools import partial, reduce
from pathlib import Path

import numpy as np
from onnx import TensorProto

from noria_components.algorithms.graph_builder import Graph
from noria_components.algorithms.tree_graph import add_lightgbm
from noria_components.optimising.tables.source import Source
from noria_components.runtime.arrays import Arrays, load_arrays
from noria_components.runtime.ensemble import LARGEST_EXPONENT
from noria_components.runtime.graph_member import FEATURES
from noria_components.runtime.manifest import Member, Output
from noria_components.runtime.trees import Trees

_VECTOR = 16


def convert(source: Source, folder: Path) -> Path:
    """The general members become one graph, and so do each region's."""
    graphs: dict[str, bytes] = {}

    def merged(members: Sequence[Member]) -> tuple[Member]:
        file = f"region-{len(graphs)}.onnx" if graphs else "members.onnx"
        graph, outputs = Graph(sum(source.widths)), len(members[0].output.offset)
        scores = [_weighted(graph, member, source.files[member.file]) for member in members]
        graphs[file] = graph.file(reduce(partial(graph.add, "Add"), scores), outputs)
        algorithm = "+".join(dict.fromkeys(member.algorithm for member in members))
        output = Output(offset=(0.0,) * outputs)
        return (Member(algorithm=algorithm, weight=1.0, format="onnx", file=file, output=output),)

    general, routing = merged(source.manifest.members), source.manifest.routing
    if routing:
        regions = tuple(one.model_copy(update={"members": merged(one.members)}) for one in routing.regions)
        routing = routing.model_copy(update={"regions": regions})
    return source.write(folder, graphs, members=general, routing=routing)


def _weighted(graph: Graph, member: Member, content: bytes) -> str:
    output = member.output
    scaled = graph.add("Mul", _FORMATS[member.format](graph, content), output.scale)
    scores = graph.add("Add", scaled, output.offset)
    if output.link == "exp":
        scores = _evenly(graph, "Exp", graph.add("Min", scores, LARGEST_EXPONENT), len(output.offset))
    return graph.add("Mul", scores, member.weight)


def _evenly(graph: Graph, operator: str, matrix: str, width: int) -> str:
    """Numbers left over after the last whole vector are rounded otherwise, so each row is filled up."""
    filled = graph.columns(matrix, np.arange(width + -width % _VECTOR) % width)
    return graph.columns(graph.add(operator, filled), np.arange(width))


def _forest(graph: Graph, content: bytes) -> str:
    arrays = load_arrays(content)
    text, width = arrays["trees"].tobytes(), arrays["leaves"].shape[1]
    reached = graph.add("Cast", add_lightgbm(graph, text), to=TensorProto.INT64)
    leaves = graph.double(graph.add("Gather", arrays["leaves"], reached))
    means = graph.add("Div", graph.add("ReduceSum", leaves, [1], keepdims=0), float(Trees(text).outputs))
    if width == 1:
        return means
    logs = _evenly(graph, "Log", graph.add("Add", means, float(arrays["floor"])), width)
    return graph.add("Sub", graph.columns(logs, [1]), graph.columns(logs, [0])) if width == 2 else logs


def _network(graph: Graph, content: bytes) -> str:
    arrays = load_arrays(content)
    depth, networks = sum(name.startswith("weight") for name in arrays), len(arrays["weight0"])
    signal = graph.add("Unsqueeze", _expanded(graph, arrays), [1, 2])
    for layer in range(depth):
        if layer:
            signal = graph.add("Add", signal, graph.add("Mul", signal, graph.add("Tanh", signal)))
        weight = arrays[f"weight{layer}"]
        # ONNX Runtime packs a plain matrix, and then rounds a row alone as it does in a batch.
        product = graph.add("MatMul", signal, weight[0] if networks == 1 else weight)
        signal = graph.add("Add", product, arrays[f"bias{layer}"])
    return graph.add("Div", graph.add("ReduceSum", graph.double(signal), [1, 2], keepdims=0), float(networks))


def _expanded(graph: Graph, arrays: Arrays) -> str:
    parts = []
    if len(arrays["ramp_source"]):
        numbers = graph.columns(FEATURES, arrays["ramp_source"])
        missing = graph.add("IsNaN", numbers)
        ramps = graph.add("Min", graph.add("Max", numbers, arrays["ramp_low"]), arrays["ramp_high"])
        ramps = graph.add("Mul", graph.add("Sub", ramps, arrays["ramp_centre"]), arrays["ramp_slope"])
        parts.append(graph.add("Where", missing, 0.0, ramps))
    if len(arrays["code_source"]):
        parts.append(graph.add("Equal", graph.columns(FEATURES, arrays["code_source"]), arrays["code_value"]))
    if len(arrays["flagged"]):
        parts.append(graph.columns(missing, arrays["flagged"]))
    return graph.add("Concat", *map(graph.single, parts), axis=1)


def _linear(graph: Graph, content: bytes) -> str:
    return graph.add("MatMul", FEATURES, np.load(io.BytesIO(content), allow_pickle=False).astype(np.float64))


def _kernel(graph: Graph, content: bytes) -> str:
    arrays = load_arrays(content)
    centre, landmarks, head = (arrays[name].astype(np.float32) for name in ("centre", "landmarks", "head"))
    vectors = graph.single(graph.columns(FEATURES, arrays["start"] + np.arange(len(centre))))
    centred = graph.add("Sub", vectors, centre)
    lengths = graph.add("Add", graph.add("ReduceL2", centred, [1]), np.float32(1e-9))
    cosines = graph.add("MatMul", graph.add("Div", centred, lengths), landmarks)
    exponents = graph.add("Mul", graph.add("Sub", cosines, np.float32(1)), np.float32(arrays["narrowness"]))
    return graph.double(graph.add("MatMul", _evenly(graph, "Exp", exponents, len(head)), head))


_FORMATS: dict[str, Callable[[Graph, bytes], str]] = {
    "trees": add_lightgbm,
    "forest": _forest,
    "network": _network,
    "linear": _linear,
    "kernel": _kernel,
}
