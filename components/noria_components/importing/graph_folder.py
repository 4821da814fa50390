"""Makes a model folder of an ONNX graph and its signature."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from onnx import GraphProto, ModelProto

from noria_components.answer_fields import AnswerField, usual_fields
from noria_components.importing.graph_inputs import DTYPES, complete_inputs
from noria_components.importing.graph_outputs import complete_outputs, drop_maps, own_classes
from noria_components.inspecting.reading import parse, require_runnable
from noria_components.runtime.graphs.answers import answer_of
from noria_components.runtime.graphs.feeds import Feeder
from noria_components.runtime.graphs.ports import STRING, Port
from noria_components.runtime.graphs.predictor import NETWORK_FILE, SIGNATURE_FILE, TOKENIZER_FILE, Graph
from noria_components.runtime.graphs.tensors import example_of
from noria_components.runtime.guest.graph import GuestGraph
from noria_components.runtime.images import EXAMPLE_IMAGE
from noria_components.runtime.manifest import ONE_FILE, Head, Manifest, Pretrained, Row, TensorType
from noria_components.runtime.providers import cause_of
from noria_components.runtime.sounds import EXAMPLE_SOUND
from noria_components.runtime.values import InputError
from noria_components.runtime.videos import EXAMPLE_VIDEO
from noria_components.signatures import CUSTOM, Encoding, Signature
from noria_components.tables import schema
from noria_components.tables.schema import Column, ColumnType
from noria_components.tables.wording import listed, quoted
from noria_components.training.model_folder import write_folder
from noria_core.errors import Refusal
from noria_core.model_folders import MANIFEST_FILE

_EXAMPLES = {"image": EXAMPLE_IMAGE, "audio": EXAMPLE_SOUND, "video": EXAMPLE_VIDEO}
_MOST_CHOICES = 50


def write_graph(
    folder: Path,
    network: bytes,
    signature: Signature,
    *,
    kind: str | None = None,
    target: str | None = None,
    classes: Sequence[str] = (),
    tokenizer: bytes | None = None,
    example: Row | None = None,
    na: Sequence[str] = (),
    provider: str | None = None,
    pretrained: Sequence[Pretrained] = (),
    name: str = "The graph",
) -> Manifest:
    """Completes the signature, and writes nothing unless the model answers. Refusals call it `name`."""
    model, own = _prepared(network, name)
    network = model.SerializeToString()
    graph = _opened(network, name)
    signature, manifest = complete(
        graph,
        model.graph,
        signature,
        own=own,
        name=name,
        kind=kind,
        classes=classes,
        tokenizer=tokenizer,
        example=example,
        na=na,
    )
    manifest = manifest.model_copy(
        update={"target": target, "provider": provider, "pretrained": (*pretrained,)}
    )
    files = {NETWORK_FILE: network, SIGNATURE_FILE: signature.model_dump_json(indent=2).encode()}
    files |= {TOKENIZER_FILE: tokenizer} if tokenizer else {}
    write_folder(folder, manifest, files)
    return Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())


def complete(
    graph: Graph | GuestGraph,
    nodes: GraphProto,
    signature: Signature,
    *,
    name: str,
    kind: str | None,
    classes: Sequence[str],
    own: tuple[str, ...] = (),
    tokenizer: bytes | None = None,
    example: Row | None = None,
    na: Sequence[str] = (),
) -> tuple[Signature, Manifest]:
    """The whole signature, from one run of the graph, and a manifest without files."""
    signature = complete_inputs(signature, graph.inputs, kind, bool(classes or own), _is_tokenizer(tokenizer))
    draft = describe(signature, graph.inputs, example=example, na=na)
    with _answering(name):
        feed = next(Feeder(draft, signature, graph.inputs, tokenizer).feeds([draft.example]))
        run = graph.run(_wanted(signature, graph.outputs, name), feed)
    signature, labels = complete_outputs(signature, nodes, run, kind, tuple(classes), own)
    manifest = describe(
        signature, graph.inputs, kind=kind, classes=labels, example=example, na=na, outputs=graph.outputs
    )
    with _answering(name):
        answer_of(signature, labels, run)
    return signature, manifest


def describe(
    signature: Signature,
    ports: Sequence[Port],
    *,
    kind: str | None = None,
    classes: tuple[str, ...] = (),
    example: Row | None = None,
    na: Sequence[str] = (),
    outputs: Sequence[Port] = (),
) -> Manifest:
    """The manifest for a completed signature, without its files."""
    if len(set(classes)) < len(classes) or len(classes) == 1:
        raise Refusal(f"A model needs two or more classes, each named once, and has {listed(classes)}.")
    inputs = _inputs(signature, ports)
    fields: tuple[AnswerField, ...] = (
        ("outputs",) if signature.gives == "raw" else usual_fields(bool(classes), False)
    )
    raw = [one for one in outputs if signature.gives == "raw" and one.name in signature.outputs]
    tokenizes = bool(signature.text) and ports[0].dtype != STRING
    return Manifest(
        kind=_kind(signature, bool(classes), kind),
        inputs=tuple(inputs),
        classes=classes,
        na=tuple(na),
        example={one.name: (example or {}).get(one.name, cell) for one, cell in inputs.items()},
        choices={name: one.levels[:_MOST_CHOICES] for name, one in signature.encodings.items() if one.levels},
        head=Head(
            predictor="graphs",
            takes=signature.takes,
            fields=fields,
            requirements=("onnxruntime", "tokenizers") if tokenizes else ("onnxruntime",),
            deep=tokenizes or signature.tensors or signature.gives == "raw",
            tensors={
                one.name: TensorType(dtype=one.dtype, shape=one.row_shape)
                for one in ports
                if signature.tensors
            },
            outputs={
                one.name: TensorType(dtype=one.dtype, shape=one.shape) for one in raw if one.dtype in DTYPES
            },
        ),
        files={},
    )


def _prepared(network: bytes, name: str) -> tuple[ModelProto, tuple[str, ...]]:
    model = parse(network, name)
    require_runnable(model, name)
    own = own_classes(model.graph)
    drop_maps(model)
    _admit_unseen(model)
    return model, own


def _admit_unseen(model: ModelProto) -> None:
    """As with any model here, a category that training never saw is answered. It sets no bit."""
    for node in model.graph.node:
        for attribute in node.attribute:
            if (node.op_type, attribute.name) == ("OneHotEncoder", "zeros"):
                attribute.i = 1


def _opened(network: bytes, name: str) -> Graph:
    try:
        return Graph(network)
    except ValueError as error:
        raise Refusal(f"{name} is damaged or not supported: {error}.") from error


@contextlib.contextmanager
def _answering(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise Refusal(f"{name} cannot read its example. {error}") from error
    except ValueError as error:
        raise Refusal(f"{name} {error}, on a made-up row. Check the signature against its inputs.") from error


def _is_tokenizer(content: bytes | None) -> bool:
    from tokenizers import Tokenizer

    try:
        return content is not None and bool(Tokenizer.from_buffer(content))
    except ValueError as error:
        raise Refusal(f"The tokenizer is not a whole tokenizer.json: {cause_of(error)}.") from None


def _wanted(signature: Signature, outputs: Sequence[Port], name: str) -> list[str]:
    names = [port.name for port in outputs]
    if unknown := [one for one in signature.outputs if one not in names]:
        raise Refusal(f"{name} has no output {quoted(unknown[0])}. It has {listed(names, 10)}.")
    return list(dict.fromkeys(signature.outputs)) or names


def _inputs(signature: Signature, ports: Sequence[Port]) -> dict[Column, float | str]:
    """Each with a made-up cell."""
    if signature.takes:
        return {ONE_FILE[0]: _EXAMPLES[signature.takes]}
    if signature.text:
        return {Column(name=signature.text.column, type=ColumnType.TEXT): "An example"}
    if not isinstance(signature.columns, dict):
        return {Column(name=port.name, type=ColumnType.TEXT): example_of(port) for port in ports}
    inputs: dict[str, tuple[ColumnType, float | str]] = {}
    for port in ports:
        for name in signature.columns[port.name]:
            encoding = signature.encodings.get(name, Encoding())
            is_category = bool(encoding.levels) or port.dtype == STRING
            cell = (*encoding.levels, "example")[0] if is_category else encoding.mean
            inputs.setdefault(name, (ColumnType.CATEGORY if is_category else ColumnType.NUMBER, cell))
    return {Column(name=name, type=kind): cell for name, (kind, cell) in inputs.items()}


def _kind(signature: Signature, has_classes: bool, asked: str | None) -> str:
    classifying = {
        schema.CLASSIFICATION: signature.columns,
        schema.TEXT_CLASSIFICATION: signature.text,
        schema.IMAGE_CLASSIFICATION: signature.image,
        schema.AUDIO_CLASSIFICATION: signature.audio,
    }
    kind = next((name for name, reads in classifying.items() if reads and has_classes), CUSTOM)
    kind = schema.REGRESSION if signature.columns and signature.gives == "value" else kind
    if asked not in (None, CUSTOM, kind):
        raise Refusal(
            f"As it reads and answers, this graph is for {kind}, not for {asked}. Leave out --kind, or "
            "declare its inputs with --column or --signature."
        )
    return asked or kind
