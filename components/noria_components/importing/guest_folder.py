"""Writes the folder of a model that a guest serves."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

import psutil
from onnx import GraphProto

from noria_components.answer_fields import AnswerField, Medium, usual_fields
from noria_components.importing.graph_folder import complete
from noria_components.runtime.graphs.ports import Port
from noria_components.runtime.graphs.predictor import SIGNATURE_FILE
from noria_components.runtime.guest.graph import GuestGraph
from noria_components.runtime.guest.predictor import Predictor
from noria_components.runtime.guest.process import (
    FILES_FILE,
    SCRIPT_FILE,
    SETTINGS_FILE,
    Guest,
    GuestSettings,
)
from noria_components.runtime.manifest import Head, Manifest, Row
from noria_components.signatures import Signature
from noria_components.tables.schema import Column
from noria_components.training.model_folder import write_folder
from noria_core.environments.building import pin
from noria_core.environments.records import Environment
from noria_core.model_folders import MANIFEST_FILE


def write_guest(
    folder: Path,
    environment: Environment,
    script: Path,
    files: Mapping[str, Path],
    *,
    kind: str,
    target: str | None = None,
    inputs: Sequence[Column],
    classes: Sequence[str] = (),
    example: Row,
    settings: Mapping[str, Any] | None = None,
    fields: Sequence[AnswerField] = (),
    takes: Medium | None = None,
    optional: Sequence[str] = (),
    na: Sequence[str] = (),
) -> Manifest:
    """`files` are by their paths in the folder that the script gets. It must answer `example`.

    Raises `GuestFailed` or `InputError`, with nothing written.
    """
    answers = fields or usual_fields(bool(classes), False)
    manifest = Manifest(
        kind=kind,
        target=target,
        inputs=tuple(inputs),
        classes=tuple(classes),
        na=tuple(na),
        example=example,
        head=Head(predictor="guest", takes=takes, fields=tuple(answers), optional=tuple(optional)),
        environment=pin(environment),
        files={},
    )
    own = GuestSettings(settings=dict(settings or {}))
    contents = _contents(script, files, own)
    predictor = Predictor(manifest, contents)
    with predictor.guest as guest:
        predictor.predict([example])
        return _write(folder, manifest, contents | _measured(own, guest))


def write_guest_graph(
    folder: Path,
    environment: Environment,
    script: Path,
    files: Mapping[str, Path],
    signature: Signature,
    inputs: Sequence[Port],
    outputs: Sequence[Port] = (),
    *,
    kind: str | None = None,
    target: str | None = None,
    classes: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    name: str,
) -> Manifest:
    """As `write_graph`, for a script that gets arrays by input and gives arrays by output."""
    environment = pin(environment)
    own = GuestSettings(settings=dict(settings or {}), inputs=tuple(inputs), outputs=tuple(outputs))
    contents = _contents(script, files, own)
    with Guest(environment, contents[SCRIPT_FILE], contents[FILES_FILE], own.settings) as guest:
        graph = GuestGraph(guest, own)
        graph.outputs = graph.outputs or [Port(output, "", ()) for output in signature.outputs]
        signature, manifest = complete(graph, GraphProto(), signature, name=name, kind=kind, classes=classes)
        contents |= _measured(own, guest) | {SIGNATURE_FILE: signature.model_dump_json(indent=2).encode()}
    return _write(
        folder, manifest.model_copy(update={"target": target, "environment": environment}), contents
    )


def _write(folder: Path, manifest: Manifest, contents: Mapping[str, bytes]) -> Manifest:
    write_folder(folder, manifest, contents)
    return Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())


def _measured(own: GuestSettings, guest: Guest) -> dict[str, bytes]:
    return {
        SETTINGS_FILE: own.model_copy(update={"memory_mb": memory_mb_of(guest)}).model_dump_json().encode()
    }


def _contents(script: Path, files: Mapping[str, Path], settings: GuestSettings) -> dict[str, bytes]:
    return {
        SCRIPT_FILE: script.read_bytes(),
        FILES_FILE: zipped(files),
        SETTINGS_FILE: settings.model_dump_json().encode(),
    }


def zipped(files: Mapping[str, Path]) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, file in sorted(files.items()):
            archive.writestr(ZipInfo(name), file.read_bytes())
    return packed.getvalue()


def memory_mb_of(guest: Guest) -> int:
    """Read from outside, since a guest could say anything."""
    return sum(one.memory_info().rss for one in psutil.Process(guest.pid).children(recursive=True)) >> 20
