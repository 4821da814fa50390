"""Cuts a graph at named values, which become its outputs."""

import difflib
from collections.abc import MutableSequence, Sequence
from pathlib import Path
from typing import Any

from onnx import ModelProto, NodeProto, ValueInfoProto

from noria_components.importing.graph_folder import write_graph
from noria_components.inspecting.reading import parse, read_graph, values_of, within
from noria_components.runtime.graphs.predictor import NETWORK_FILE, SIGNATURE_FILE, TOKENIZER_FILE
from noria_components.runtime.model import read_folder
from noria_components.signatures import Signature
from noria_components.tables.wording import listed, quoted
from noria_core.errors import Refusal


def cut(path: Path, outputs: Sequence[str], out: Path) -> None:
    """An ONNX file gives a file. An imported graph's folder gives a folder that answers with raw outputs."""
    if out.exists():
        raise Refusal(f"{out} exists already. Name another with --out.")
    if path.is_dir():
        _cut_folder(path, outputs, out)
        return
    model = read_graph(path)
    used = _cut(model, outputs, path.name)
    _keep(model.graph.input, [one.name in used for one in model.graph.input])
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(model.SerializeToString())


def _cut_folder(folder: Path, outputs: Sequence[str], out: Path) -> None:
    manifest, files = read_folder(folder)
    if not {NETWORK_FILE, SIGNATURE_FILE} <= files.keys():
        networks = [name for name in files if name.endswith(".onnx")]
        fix = f"Cut one of its files instead: {listed(networks)}." if networks else "It holds no ONNX file."
        raise Refusal(f"{folder.name} is not one imported graph. {fix}")
    model = parse(files[NETWORK_FILE], NETWORK_FILE)
    _cut(model, outputs, folder.name)
    signature = Signature.model_validate_json(files[SIGNATURE_FILE])
    write_graph(
        out,
        model.SerializeToString(),
        signature.model_copy(update={"gives": "raw", "outputs": ()}),
        tokenizer=files.get(TOKENIZER_FILE),
        example=manifest.example,
        na=manifest.na,
        provider=manifest.provider,
        pretrained=manifest.pretrained,
    )


def _cut(model: ModelProto, outputs: Sequence[str], name: str) -> set[str]:
    """Returns the values that are left. ONNX's own extractor fails on a value whose type it cannot tell."""
    graph, values, outputs = model.graph, values_of(model), list(dict.fromkeys(outputs))
    _require_values(graph.node, outputs, name)
    makers, used, waiting = {one: node for node in graph.node for one in node.output}, set(), list(outputs)
    while waiting:
        if (value := waiting.pop()) and value not in used:
            used.add(value)
            # An inner graph may read any value around it.
            waiting += [
                one for node in within(makers.get(value, NodeProto()), NodeProto) for one in node.input
            ]
    ends = [
        ValueInfoProto.FromString(values.get(one, ValueInfoProto(name=one)).SerializeToString())
        for one in outputs
    ]
    weights = {one.name for one in graph.initializer}
    _keep(graph.node, [not used.isdisjoint(node.output) for node in graph.node])
    _keep(graph.initializer, [one.name in used for one in graph.initializer])
    _keep(graph.input, [one.name in used or one.name not in weights for one in graph.input])
    _keep(graph.value_info, [one.name in used and one.name not in outputs for one in graph.value_info])
    del graph.output[:]
    graph.output.extend(ends)
    return used


def _require_values(nodes: Sequence[NodeProto], outputs: Sequence[str], name: str) -> None:
    if not outputs:
        raise Refusal("Name at least one output to cut at.")
    made = [value for node in nodes for value in node.output if value]
    of_operator = {node.name: list(node.output) for node in nodes if node.name}
    for wanted in outputs:
        if wanted not in made:
            close = of_operator.get(wanted) or difflib.get_close_matches(wanted, made, cutoff=0.5)
            offer = f"Closest: {listed(close)}" if close else f"Its last are {listed(made[-5:])}"
            raise Refusal(
                f"{name} computes no value {quoted(wanted)}. {offer}. `noria models inspect` lists them all."
            )


def _keep(repeated: MutableSequence[Any], kept: Sequence[bool]) -> None:
    for place in reversed(range(len(kept))):
        if not kept[place]:
            del repeated[place]
