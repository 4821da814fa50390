"""Works out which of a graph's outputs answers, and what it holds, from the graph and from one run of it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper

from noria_components.signatures import Gives, Signature
from noria_components.tables.schema import REGRESSION
from noria_components.tables.wording import counted, listed, quoted
from noria_core.errors import Refusal

Classes = tuple[str, ...]

_PASSING = (
    "Identity",
    "Cast",
    "Reshape",
    "Flatten",
    "Squeeze",
    "Unsqueeze",
    "QuantizeLinear",
    "DequantizeLinear",
)
_UNBOUNDED = ("Gemm", "MatMul", "Add", "Conv")
_MOST_NUMBERED_CLASSES = 100_000


def own_classes(graph: GraphProto) -> Classes:
    """Those that a converter of scikit-learn or a booster wrote into the graph."""
    for node in reversed(graph.node):
        for attribute in node.attribute:
            if attribute.name.startswith("classlabels_") and (attribute.ints or attribute.strings):
                return (
                    *map(str, attribute.ints),
                    *(one.decode(errors="replace") for one in attribute.strings),
                )
    return ()


def drop_maps(model: ModelProto) -> None:
    """A ZipMap only sorts the scores by their classes' names, slowly."""
    graph = model.graph
    maps = {node.output[0]: node for node in graph.node if node.op_type == "ZipMap" and node.output}
    for output in graph.output:
        if node := maps.get(output.name):
            node.CopyFrom(helper.make_node("Identity", list(node.input), [output.name], node.name))
            output.CopyFrom(helper.make_tensor_value_info(output.name, TensorProto.FLOAT, None))
    if maps and not any(one.domain in ("", "ai.onnx") for one in model.opset_import):
        model.opset_import.append(helper.make_opsetid("", 13))


def complete_outputs(
    signature: Signature,
    graph: GraphProto,
    run: Mapping[str, Any],
    kind: str | None,
    given: Classes,
    own: Classes,
) -> tuple[Signature, Classes]:
    """`run` has the outputs for the example. `given` are the user's classes, and `own` the graph's."""
    gives, classes = signature.gives or _presumed(graph, run, kind, given or own), given or own
    if gives in ("raw", "value") and given:
        raise Refusal(f'A model that gives "{gives}" has no classes. Leave out --classes.')
    if gives == "raw":
        return signature.model_copy(update={"gives": gives, "outputs": tuple(run)}), ()
    name = _answering(run, gives, len(classes))
    values = np.ravel(run[name])
    if gives == "value":
        classes = ()
    elif gives in ("labels", "index") or (not gives and values.dtype.kind != "f"):
        gives = gives or _labelling(graph, name, values, classes, own)
        if not classes:
            raise Refusal(
                f"The output {quoted(name)} gives a label. Name all that it can give with --classes."
            )
    else:
        gives, classes = gives or _scoring(graph, name, values), _scored_classes(name, values.size, classes)
    return signature.model_copy(update={"gives": gives, "outputs": (name,)}), classes


def _presumed(graph: GraphProto, run: Mapping[str, Any], kind: str | None, classes: Classes) -> Gives | None:
    """None for a classifier, whose outputs must be looked at more closely."""
    (name, first), *others = run.items()
    if kind == REGRESSION:
        return "value"
    if classes or (kind or "").endswith("classification"):
        return None
    if others or not isinstance(first, np.ndarray) or first.dtype.kind != "f":
        return "raw"
    if first.size == 1:
        return "value"
    return None if not kind and _maker(graph, name) == "Softmax" and first.size == first.shape[-1] else "raw"


def _answering(run: Mapping[str, Any], gives: Gives | None, classes: int) -> str:
    tensors = {name: one for name, one in run.items() if isinstance(one, np.ndarray) and one.size}
    singles = [name for name, one in tensors.items() if one.size == 1]
    labels = [name for name in singles if tensors[name].dtype.kind != "f"]
    scores = [name for name, one in tensors.items() if one.dtype.kind == "f"]
    if len(scores) > 1 and classes:
        scores = [name for name in scores if max(2, tensors[name].size) == classes]
    if gives in ("labels", "index"):
        fitting = labels or singles
    elif gives == "value":
        fitting = [name for name in singles if tensors[name].dtype.kind in "fiu"]
    else:
        # Beside a label, scores that are no probabilities may be votes or margins, which choose otherwise.
        fitting = [name for name in scores if gives or not labels or _are_shares(tensors[name])] or (
            [] if gives else labels
        )
    if len(fitting) != 1:
        shapes = ", ".join(f"{quoted(name)} {list(getattr(one, 'shape', ()))}" for name, one in run.items())
        raise Refusal(
            f"For one row the graph gives {shapes}, and {counted(len(fitting), 'output')} of these could "
            f'be the {"value" if gives == "value" else "classes"}. Name one in "outputs" of the signature, '
            'or set "gives" to "raw".'
        )
    return fitting[0]


def _labelling(graph: GraphProto, name: str, values: Any, classes: Classes, own: Classes) -> Gives:
    places = tuple(map(str, range(len(classes))))
    if values.dtype.kind == "O" or (own and set(own) == set(classes)):
        if own and not set(own) <= set(classes):
            raise Refusal(f"The graph gives the labels {listed(own)}, which --classes cannot rename.")
        return "labels"
    are_words = not any(one.lstrip("-").isdecimal() for one in classes)
    if own == places or (not own and (are_words or classes == places or _maker(graph, name) == "ArgMax")):
        return "index"
    raise Refusal(
        f"The output {quoted(name)} gives a number, which may be a class or its place among them. "
        'Set "gives" in the signature to "labels" or "index".'
    )


def _scoring(graph: GraphProto, name: str, values: Any) -> Gives:
    maker = _maker(graph, name)
    if maker == "Sigmoid" if values.size == 1 else _are_shares(values):
        return "probabilities"
    if maker in (*_UNBOUNDED, "LogSoftmax") or values.min() < 0 or values.max() > 1:
        return "logits"
    raise Refusal(
        f'The output {quoted(name)} may hold logits or probabilities. Set "gives" in the signature to one of '
        'these, or to "raw" if several classes can hold at once.'
    )


def _scored_classes(name: str, scores: int, classes: Classes) -> Classes:
    count = max(2, scores)
    if len(classes) not in (0, count) or count > _MOST_NUMBERED_CLASSES:
        raise Refusal(
            f"The output {quoted(name)} scores {count:,} classes, and {len(classes):,} are named. "
            "Name each with --classes, in the graph's order."
        )
    return classes or tuple(map(str, range(count)))


def _are_shares(scores: Any) -> bool:
    return bool(scores.size > 1 and scores.min() > -0.01 and abs(scores.sum(dtype=float) - 1) < 0.01)


def _maker(graph: GraphProto, name: str) -> str:
    """The last operator that changed the numbers."""
    node = NodeProto()
    for earlier in reversed(graph.node):
        if name in earlier.output:
            node = earlier
            if node.op_type not in _PASSING:
                break
            name = node.input[0]
    return str(node.op_type)
