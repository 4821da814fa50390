"""Imports a scikit-learn model: as ONNX where that answers the same, and otherwise served by a guest."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field, ValidationError

from noria_components.importing.columns import class_names, declared_columns, input_columns
from noria_components.importing.graph_folder import write_graph
from noria_components.importing.guest_folder import memory_mb_of, write_guest
from noria_components.importing.hard_rows import odd_rows, threshold_rows
from noria_components.importing.hosted import SCRIPTS, cause_in, files_of, refusing, staged
from noria_components.importing.made_up import made_up_rows
from noria_components.importing.proof import compare
from noria_components.importing.protocol import Converted, Request
from noria_components.importing.timing import timed
from noria_components.inspecting.reading import parse, read_network
from noria_components.runtime import Manifest, load_model
from noria_components.runtime.answers import Answer
from noria_components.runtime.guest.predictor import answers_in, columns_of
from noria_components.runtime.guest.process import Guest
from noria_components.runtime.manifest import Head
from noria_components.runtime.rows import Rows
from noria_components.runtime.values import read_number
from noria_components.signatures import CUSTOM, Encoding, Signature, TextInput
from noria_components.tables import schema
from noria_components.tables.schema import Column, ColumnType
from noria_core.environments.guests import GuestFailed, run_guest
from noria_core.environments.records import Environment
from noria_core.errors import Refusal
from noria_core.records import Record

_READER, _CONVERTER = SCRIPTS / "scikit_model.py", SCRIPTS / "scikit_onnx.py"
# A served model keeps the releases that it was imported with.
_PACKAGES = ("scikit-learn", "skops", "joblib", "numpy", "scipy", "pandas")
_ROWS_AT_ONCE = 512
_RELEASE = r"^[\w .+-]{1,50}$"


class _Description(Record):
    framework: str = Field(pattern=_RELEASE)
    saved_with: str | None = Field(pattern=_RELEASE)
    names: list[str]
    levels: list[list[str | float]] = Field(min_length=1)
    words: list[list[str]]
    is_text: bool
    has_trees: bool
    classes: list[str]
    is_supervised: bool


@dataclass
class _Source:
    guest: Guest
    manifest: Manifest
    seconds: float = 0.0  # That the model itself has taken, without the way to the guest.

    def __call__(self, rows: Rows) -> list[Answer]:
        answers = []
        for done in range(0, len(rows), _ROWS_AT_ONCE):
            batch = rows[done : done + _ROWS_AT_ONCE]
            reply = self.guest.call(columns_of(self.manifest, batch, done))
            answers += answers_in(reply, self.manifest, len(batch))
            self.seconds += float(reply["seconds"])
        return answers


def import_scikit(request: Request, is_skops: bool) -> Converted:
    folder = staged(request, {"model.skops" if is_skops else "model.pkl": request.path}, code=not is_skops)
    environment = request.environment or Environment(name="scikit-learn", requirements=_PACKAGES)
    fix = "Check that it is whole, or name the environment that it was saved in with --environment."
    with (
        refusing(request, "cannot be loaded", fix),
        Guest(environment, _READER.read_bytes(), folder, {}) as guest,
    ):
        about = _described(guest)
        source = _Source(guest, manifest := _manifest(request, about))
        rows = request.rows or _made_up(manifest.inputs, about)
        with refusing(request, "cannot answer the rows of the proof", "Give data that it takes with --data."):
            run = timed(source, rows, clock=lambda: source.seconds)
            run = run.model_copy(update={"memory_mb": memory_mb_of(guest)})
            hard = odd_rows(source, manifest.inputs, rows)
            hard += threshold_rows(source, manifest.inputs, rows) if about.has_trees else []
            tried, expected = [*rows, *hard], [*run.answers, *source(hard)]
    warnings = [f"It was saved by scikit-learn {about.saved_with}, and read by {about.framework}."]
    warnings = warnings if about.saved_with else []
    if obstacle := _as_onnx(request, environment, folder, manifest, about, tried, expected):
        warnings.append(f"It runs in scikit-learn, in a sandbox, because {obstacle}.")
        shutil.rmtree(request.out)
        declared = {one: getattr(manifest, one) for one in ("kind", "target", "inputs", "classes", "example")}
        with refusing(request, "cannot answer a made-up row", "Give it a step that takes new values."):
            write_guest(request.out, environment, _READER, files_of(folder), **declared)
    return Converted(about.framework, "guest" if obstacle else "onnx", run, rows, tuple(warnings))


def _described(guest: Guest) -> _Description:
    try:
        return _Description.model_validate(guest.call(None))
    except ValidationError as error:
        raise GuestFailed("its columns or classes are neither numbers nor texts") from error


def _manifest(request: Request, about: _Description) -> Manifest:
    kind = schema.TEXT_CLASSIFICATION if about.is_text else schema.CLASSIFICATION
    kind = kind if about.classes else CUSTOM if about.is_text else schema.REGRESSION
    kind = kind if about.is_supervised else CUSTOM
    if request.options.kind not in (None, CUSTOM, kind):
        raise Refusal(f"{request.name} can be imported as {kind}, and not as {request.options.kind}.")
    if request.options.signature not in (None, Signature(columns=declared_columns(request))):
        raise Refusal(f"{request.name} prepares its own inputs, so it takes no signature.")
    texts = (
        [one.name for one in request.columns if one.type is ColumnType.TEXT] if request.columns else ["text"]
    )
    own = texts if about.is_text and len(texts) == 1 else about.names
    found = zip(input_columns(request, own, len(about.levels)), about.levels, about.words, strict=True)
    inputs = tuple(
        Column(name=one.name, type=_type(one, levels, words, request.rows)) for one, levels, words in found
    )
    classes = class_names(request, about.classes, len(about.classes))
    example = _made_up(inputs, about)[0]
    return Manifest(
        kind=request.options.kind or kind,
        target=request.options.target,
        inputs=inputs,
        classes=classes,
        example=example,
        head=Head(predictor="guest", fields=("label", "probabilities") if classes else ("value",)),
        environment=Environment(name="scikit-learn"),
        files={},
    )


def _type(column: Column, levels: Sequence[object], words: Sequence[object], rows: Rows) -> ColumnType:
    """The model knows best. Where it says nothing, a column is numbers unless the data's cells are not."""
    if words:
        return ColumnType.TEXT
    if _are_words(levels):
        return ColumnType.CATEGORY
    with suppress(ValueError):
        for row in rows:
            read_number(row[column.name], frozenset())
        return ColumnType.NUMBER
    return ColumnType.CATEGORY if column.type is ColumnType.ID else column.type


def _are_words(levels: Sequence[object]) -> bool:
    return any(isinstance(level, str) for level in levels)


def _made_up(inputs: Sequence[Column], about: _Description) -> list[dict[str, str | float | None]]:
    known = zip(inputs, about.levels, about.words, strict=True)
    return made_up_rows(inputs, {one.name: levels or words for one, levels, words in known})


def _as_onnx(
    request: Request,
    environment: Environment,
    folder: Path,
    manifest: Manifest,
    about: _Description,
    rows: Rows,
    expected: Sequence[Answer],
) -> str | None:
    """Write the first graph that answers as the source does. Otherwise, say why there is none."""
    marks = "".join("0" if one.type is ColumnType.NUMBER else "1" for one in manifest.inputs)
    made = request.scratch / "made"
    try:
        run_guest(environment, _CONVERTER, [_READER, folder, marks], inputs=[_READER, folder], outputs=made)
    except GuestFailed as error:
        return f"it has no conversion to ONNX ({cause_in(request, error)})"
    obstacles = []
    for file in sorted(made.glob("*.onnx")):
        try:
            _write(request, read_network(file), manifest, about)
            found = compare(expected, load_model(request.out).predict(rows))
        except Refusal as refusal:
            obstacles.append(f"its conversion to ONNX does not run ({str(refusal).rstrip('.')})")
            continue
        if not found.inexact:
            return None
        obstacles.insert(
            0, f"its conversion to ONNX answers {found.inexact:,} of {len(rows):,} rows otherwise"
        )
    return (*obstacles, "it has no conversion to ONNX")[0]


def _write(request: Request, network: bytes, manifest: Manifest, about: _Description) -> None:
    names, ports = [one.name for one in manifest.inputs], parse(network, request.name).graph.input
    dealt = [names] if len(ports) == 1 else [[name] for name in names]
    levels = zip(manifest.inputs, about.levels, strict=True)
    signature = Signature.checked(
        {
            "gives": "probabilities" if manifest.classes else "value",
            "text": TextInput(column=names[0]) if about.is_text else None,
            "columns": ()
            if about.is_text
            else {port.name: some for port, some in zip(ports, dealt, strict=False)},
            "encodings": {
                column.name: Encoding.checked({"levels": [str(one).strip() for one in known]})
                for column, known in levels
                if _are_words(known)
            },
        }
    )
    declared = {one: getattr(manifest, one) for one in ("kind", "target", "classes", "example")}
    write_graph(request.out, network, signature, name="The graph", **declared)
