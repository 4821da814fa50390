"""Writes the folder of a model that a guest serves."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

import psutil

from noria_components.answer_fields import AnswerField, Medium, usual_fields
from noria_components.runtime.guest.predictor import Predictor
from noria_components.runtime.guest.process import (
    FILES_FILE,
    SCRIPT_FILE,
    SETTINGS_FILE,
    Guest,
    GuestSettings,
)
from noria_components.runtime.manifest import MANIFEST_FILE, Head, Manifest, Row
from noria_components.tables.schema import Column
from noria_core.environments.building import pin
from noria_core.environments.records import Environment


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
    contents = guest_files(script, files, own)
    predictor = Predictor(manifest, contents)
    with predictor.guest as guest:
        predictor.predict([example])
        own = own.model_copy(update={"memory_mb": memory_mb_of(guest)})
    contents[SETTINGS_FILE] = own.model_dump_json().encode()
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    manifest = manifest.model_copy(update={"files": digests})
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (contents | {MANIFEST_FILE: manifest.model_dump_json(indent=1).encode()}).items():
        (folder / name).write_bytes(content)
    return manifest


def guest_files(script: Path, files: Mapping[str, Path], settings: GuestSettings) -> dict[str, bytes]:
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, file in sorted(files.items()):
            archive.writestr(ZipInfo(name), file.read_bytes())
    return {
        SCRIPT_FILE: script.read_bytes(),
        FILES_FILE: packed.getvalue(),
        SETTINGS_FILE: settings.model_dump_json().encode(),
    }


def memory_mb_of(guest: Guest) -> int:
    """Read from outside, since a guest could say anything."""
    return sum(one.memory_info().rss for one in psutil.Process(guest.pid).children(recursive=True)) >> 20
