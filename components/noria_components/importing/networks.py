"""Imports a network as an ONNX graph, which a guest may first have to make of it."""

import math
import statistics
import time
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from noria_components.importing.columns import input_columns
from noria_components.importing.graph_folder import write_graph
from noria_components.importing.guest_folder import memory_mb_of
from noria_components.importing.hosted import refusing
from noria_components.importing.made_up import rows_for_graph
from noria_components.importing.protocol import Converted, Request
from noria_components.importing.records import SourceRun
from noria_components.inspecting.reading import parse, read_network
from noria_components.runtime import Manifest, load_model
from noria_components.runtime.graphs import Predictor
from noria_components.runtime.graphs.answers import answer_of
from noria_components.runtime.graphs.ports import Copies, Feed
from noria_components.runtime.graphs.predictor import TOKENIZER_FILE
from noria_components.runtime.guest.process import Declined, Guest
from noria_components.runtime.rows import Rows
from noria_components.signatures import ImageInput, Signature, TextInput
from noria_components.tables.schema import TEXT_CLASSIFICATION, ColumnType
from noria_core.environments.guests import GuestFailed, run_guest
from noria_core.environments.records import Environment
from noria_core.errors import Refusal
from noria_core.records import Record

Shapes = dict[str, tuple[int | None, ...]]

_BATCH = 16


class _About(Record):
    framework: str = Field(pattern=r"^[\w .-]{1,50}$")
    parameters: int | None


def write_network(request: Request, network: bytes) -> Manifest:
    graph, options = parse(network, request.name).graph, request.options
    weights = {one.name for one in graph.initializer}
    shapes = {
        one.name: tuple(size.dim_value or None for size in one.type.tensor_type.shape.dim)
        for one in graph.input
        if one.name not in weights
    }
    tokenizer = next((file.read_bytes() for file in request.files if file.name == TOKENIZER_FILE), None)
    signature = signature_for(request, shapes, reads_text=bool(tokenizer))
    return write_graph(
        request.out,
        network,
        signature,
        kind=options.kind,
        target=options.target,
        classes=options.classes,
        tokenizer=tokenizer if signature.text else None,
        name=request.name,
    )


def signature_for(request: Request, shapes: Shapes, reads_text: bool = False) -> Signature:
    """The user's. If that does not say what the graph reads, the data may."""
    given, columns = request.options.signature or Signature(), request.options.columns
    if given.columns or given.takes or given.text or given.tensors:
        if columns:
            raise Refusal("The signature says what the model reads. Leave out --column.")
        return given
    names, row_shapes = [one.name for one in request.columns], [one[1:] for one in shapes.values()]
    read: dict[str, object] = {}
    if reads_text or request.options.kind == TEXT_CLASSIFICATION:
        texts = [one.name for one in request.columns if one.type is ColumnType.TEXT]
        read = {"text": TextInput(column=(*columns, *texts, *names, "text")[0])}
    elif columns:
        read = {"columns": columns}
    elif request.rows and isinstance(request.rows[0][names[0]], Path):
        read = {"image": ImageInput()} if [*map(len, row_shapes)] == [3] else {}
    elif names and all(len(one) < 2 and None not in one for one in row_shapes):
        width = sum(math.prod(filter(None, one)) for one in row_shapes)
        width -= sum(len(one.levels) - 1 for one in given.encodings.values() if one.one_hot)
        if not (set(shapes) <= set(names) and width > len(shapes)):
            own = list(shapes) if set(shapes) <= set(names) else []
            read = {"columns": tuple(one.name for one in input_columns(request, own, width))}
    return given.model_copy(update=read)


def convert_network(request: Request, environment: Environment, script: Path, folder: Path) -> Converted:
    """The script converts the model in `folder`. A second guest, with no converter in it, then answers."""
    made, fix = request.scratch / "made", "If the file is whole, name its own environment with --environment."
    with refusing(request, "cannot be converted", fix):
        run_guest(environment, script, [folder], inputs=[folder], outputs=made)
        try:
            about = _About.model_validate_json((made / "about.json").read_bytes())
        except (OSError, ValueError) as error:
            raise GuestFailed("it ended before the conversion did") from error
    manifest = write_network(request, read_network(made / "graph.onnx"))
    graph = load_model(request.out).predictor
    assert isinstance(graph, Predictor)
    rows = request.rows or rows_for_graph(manifest, graph.signature, next(graph.feeds([manifest.example])))
    with (
        refusing(request, "cannot answer the rows of the proof", "Give data that it takes with --data."),
        Guest(environment, script.read_bytes(), folder, {}) as guest,
    ):
        source = _run(guest, graph, manifest.classes, rows)
    return Converted(
        about.framework, "onnx", source.model_copy(update={"parameters": about.parameters}), rows
    )


def _run(guest: Guest, graph: Predictor, classes: tuple[str, ...], rows: Rows) -> SourceRun:
    """Its time is the framework's own and that of preparing the row, without the way to the guest."""
    answers, own_s, preparing_s, feeds = [], [], [], graph.feeds(rows)
    try:
        for _ in rows:
            started = time.perf_counter()
            feed = next(feeds)
            preparing_s.append(time.perf_counter() - started)
            reply = guest.call(feed)
            own_s.append(float(reply["seconds"]))
            answers.append(answer_of(graph.signature, classes, _first(reply["outputs"], feed)))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise GuestFailed(f"for row {len(answers) + 1} it {error}") from error
    alone_s, prepared_s, memory_mb = (
        statistics.median(own_s),
        statistics.median(preparing_s),
        memory_mb_of(guest),
    )
    batched_s = _batched_s(guest, list(islice(graph.feeds(rows), _BATCH))) or alone_s
    return SourceRun(
        answers=tuple(answers),
        latency_ms=1000 * (prepared_s + alone_s),
        rows_per_s=1 / (prepared_s + batched_s),
        memory_mb=memory_mb,
    )


def _first(outputs: dict[str, Any], feed: Feed) -> dict[str, Any]:
    """Strings come as lists. A graph for a fixed batch has answered each copy of the row."""
    arrays = {name: np.asarray(one) for name, one in outputs.items()}
    if not isinstance(fed := next(iter(feed.values())), Copies):
        return arrays
    return {name: one[:1] if one.shape[:1] == fed.shape[:1] else one for name, one in arrays.items()}


def _batched_s(guest: Guest, feeds: list[Feed]) -> float | None:
    """For each row. None if the model takes no such batch."""
    try:
        batch = {name: np.concatenate([feed[name] for feed in feeds]) for name in feeds[0]}
        return min(float(guest.call(batch)["seconds"]) for _ in range(2)) / len(feeds)
    except (Declined, ValueError):
        return None
