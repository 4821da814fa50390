"""Writes a capability's model folder, and proves in a process of its own that it answers."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from noria_components.answer_fields import WHOLE, AnswerField, Medium
from noria_components.capabilities.assembling import assemble
from noria_components.capabilities.examples import example_of
from noria_components.capabilities.facts import FILE, Claims, Facts
from noria_components.capabilities.guests import assemble_in
from noria_components.capabilities.predictor import Layout
from noria_components.capabilities.records import Capability
from noria_components.capabilities.registry import environment_for, remember
from noria_components.capabilities.weights import find_weights
from noria_components.runtime import load_model
from noria_components.runtime.manifest import Head, Manifest
from noria_components.signatures import CUSTOM
from noria_components.tables.schema import Column, ColumnType
from noria_core.environments.building import ensure, pin
from noria_core.environments.records import Environment
from noria_core.errors import NoriaError, Refusal
from noria_core.files import sha256_of, staged_folder
from noria_core.model_folders import CAPABILITY_FILE, MANIFEST_FILE

# The example is small. A photo or five minutes of sound take more on their way through a network.
_WORKING_MB = 256
_MEDIA: dict[str | None, Medium] = {"image": "image", "document": "image", "audio": "audio", "video": "video"}
_TYPES = {"file": ColumnType.ID, "number": ColumnType.NUMBER, "integer": ColumnType.NUMBER}

Tell = Callable[[str, float], None]
"""Hears what is being done, and what share of the work lies before that."""


def write_folder(
    card: Capability,
    out: Path,
    own: Path | None = None,
    environment: Environment | None = None,
    tell: Tell = lambda doing, share: None,
) -> Manifest:
    """Whole or not at all. `own` is a folder of weights, and `environment` one that a guest must use."""
    remember(card)
    found = find_weights(card, own, lambda doing: tell(doing, 0.05))
    if environment := environment or environment_for(card):
        tell(f'building the environment "{environment.name}"', 0.4)
        ensure(environment := pin(environment))
    with staged_folder(out.absolute()) as draft:
        tell("preparing the weights", 0.6)
        (weights := draft.with_name("weights")).mkdir()
        # One that stands alone has what the adapter needs, and not what `prepare` does.
        if environment and (None in found.values() if environment.standalone else card.prepare or found):
            assemble_in(environment, card, found, weights)
        else:
            _assemble_here(card, found, weights)
        layout = Layout(weights=_flattened(weights, draft))
        files = {name: sha256_of(draft / name) for name in layout.weights.values()}
        manifest = _describe(draft, manifest_of(card, environment, files), layout)
        tell("trying it on its example", 0.85)
        memory_mb = _tried(card, draft) * 5 // 4 + _WORKING_MB * bool(facts_of(card).files)
        return _describe(draft, manifest, layout.model_copy(update={"memory_mb": memory_mb}))


def facts_of(card: Capability) -> Facts:
    return Facts(
        **{name: getattr(card, name) for name in Claims.model_fields},
        row=card.row.model_json_schema(),
        answer=card.answer.model_json_schema(),
        example=example_of(card),
    )


def manifest_of(card: Capability, environment: Environment | None, files: dict[str, str]) -> Manifest:
    facts = facts_of(card)
    alone, fields = facts.only_input, sorted(facts.fields, key=lambda field: not field.required)
    takes = _MEDIA.get(alone.medium) if alone and (alone.name, alone.shape) == (FILE, "file") else None
    return Manifest(
        kind=CUSTOM,
        inputs=tuple(Column(name=one.name, type=_TYPES.get(one.shape, ColumnType.TEXT)) for one in fields),
        example={name: _cell(value) for name, value in facts.example.items()},
        head=Head(
            predictor="capability",
            takes=takes,
            fields=_answer_fields(facts),
            deep=True,
            optional=tuple(field.name for field in fields if not field.required),
        ),
        environment=environment,
        capability=facts,
        shelf=tuple(section.facts() for section in card.shelf),
        shelf_name=(card.shelf_of or card.name) if card.shelf else None,
        files=files,
    )


def _answer_fields(facts: Facts) -> tuple[AnswerField, ...]:
    first, part = next(iter(facts.answer["properties"].items()))
    is_sure = first in facts.answer.get("required", ()) and part.get("type") == "string"
    return (first, WHOLE) if is_sure and first in ("label", "text") else (WHOLE,)


def _cell(value: object) -> str | float | None:
    """As a table would hold it."""
    if value is None or isinstance(value, str) or type(value) in (int, float):
        return value  # type: ignore[return-value]
    return json.dumps(value, ensure_ascii=False)


def _assemble_here(card: Capability, found: dict[str, str | None], weights: Path) -> None:
    try:
        assemble(found, card.prepare, str(weights))
    except (NoriaError, OSError):
        raise
    # A library raises whatever it likes for weights of another model.
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:500].rstrip('.')}"
        raise Refusal(f'The weights of "{card.name}" could not be prepared: {cause}.') from error


def _flattened(weights: Path, folder: Path) -> dict[str, str]:
    names: dict[str, str] = {}
    for file in sorted(filter(Path.is_file, weights.rglob("*"))):
        path = file.relative_to(weights)
        if not any(part.startswith(".") for part in path.parts):
            names[str(path)] = name = f"{len(names)}-{re.sub('[^A-Za-z0-9_.-]', '_', file.name)[-80:]}"
            if file.is_symlink():
                (folder / name).write_bytes(file.read_bytes())
            else:
                file.rename(folder / name)
    return names


def _describe(folder: Path, manifest: Manifest, layout: Layout) -> Manifest:
    (file := folder / CAPABILITY_FILE).write_text(layout.model_dump_json(indent=2), encoding="utf-8")
    manifest = manifest.model_copy(update={"files": manifest.files | {file.name: sha256_of(file)}})
    (folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
    return manifest


def _tried(card: Capability, folder: Path) -> int:
    """This process has what `prepare` imported, so only a new one shows what a lane will need."""
    with ProcessPoolExecutor(1) as apart:
        try:
            return int(apart.submit(_peak_mb, card, folder).result())
        except BrokenProcessPool as error:
            raise NoriaError(f'"{card.name}" crashed on its example, perhaps for lack of memory.') from error


def _peak_mb(card: Capability, folder: Path) -> int:
    remember(card)
    model = load_model(folder)
    card.answer.model_validate(model.predict([model.manifest.example])[0])
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    statuses = (Path(f"/proc/{one.pid}/status").read_text(encoding="utf-8") for one in processes)
    return sum(int(kb) for status in statuses for kb in re.findall(r"VmHWM:\s*(\d+)", status)) >> 10
