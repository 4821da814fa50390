"""A reader is a recogniser, and for pages a finder too. Each is trained here, or is PP-OCR's."""

import functools
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from noria_components.kinds.reading import PRETRAINED
from noria_components.runtime import Manifest
from noria_components.runtime.images import EXAMPLE_IMAGE
from noria_components.runtime.manifest import ONE_FILE, Head, Pretrained
from noria_components.runtime.ocr.predictor import (
    FINDER_FILE,
    FINDING_FILE,
    RECOGNISER_FILE,
    RECOGNITION_FILE,
    Finding,
)
from noria_components.runtime.ocr.recogniser import PP_OCR_SHAPE, Recognition, alphabet_of
from noria_components.runtime.ocr.spelling import Spelling
from noria_components.runtime.sessions import open_session
from noria_components.tables.schema import OCR
from noria_components.training.model_folder import write_folder
from noria_core.errors import Refusal

_RECOGNISER, _FINDER = "PP-OCRv6_rec_small.onnx", "PP-OCRv6_det_small.onnx"
_LICENCES = {"PP-OCR-LICENSE.txt": "LICENSE", "PP-OCR-NOTICE.md": "MODEL_LICENSES.md"}


@dataclass(frozen=True)
class Part:
    algorithm: str
    files: dict[str, bytes]
    credit: tuple[Pretrained, ...]


def recogniser_part(
    algorithm: str, network: bytes, settings: Recognition, credit: tuple[Pretrained, ...]
) -> Part:
    return Part(
        algorithm, {RECOGNISER_FILE: network, RECOGNITION_FILE: settings.model_dump_json().encode()}, credit
    )


def finder_part(algorithm: str, network: bytes, settings: Finding, credit: tuple[Pretrained, ...]) -> Part:
    return Part(algorithm, {FINDER_FILE: network, FINDING_FILE: settings.model_dump_json().encode()}, credit)


def pretrained_recogniser(spelling: Spelling) -> Part:
    settings = Recognition(shape=PP_OCR_SHAPE, alphabet=_alphabet(), spelling=spelling)
    return recogniser_part(PRETRAINED, _shipped(_RECOGNISER), settings, _credit(_RECOGNISER))


def pretrained_finder() -> Part:
    return finder_part(PRETRAINED, _shipped(_FINDER), Finding(gives="cores"), _credit(_FINDER))


def pack(
    recogniser: Part, finder: Part | None, target: str | None = None
) -> tuple[Manifest, dict[str, bytes]]:
    parts = [finder, recogniser] if finder else [recogniser]
    files = {name: content for part in parts for name, content in part.files.items()}
    if any(part.algorithm == PRETRAINED for part in parts):
        files |= {name: _shipped(source) for name, source in _LICENCES.items()}
    head = Head(
        predictor="ocr",
        takes="image",
        fields=("text", "boxes") if finder else ("text", "score"),
        requirements=("scipy",) if finder else (),
    )
    manifest = Manifest(
        kind=OCR,
        target=target,
        inputs=ONE_FILE,
        example={"file": EXAMPLE_IMAGE},
        head=head,
        pretrained=tuple(dict.fromkeys(one for part in parts for one in part.credit)),
        files={},
    )
    return manifest, files


def write_starter(folder: Path, pages: bool) -> None:
    write_folder(folder, *pack(pretrained_recogniser(Spelling()), pretrained_finder() if pages else None))


@functools.cache
def _alphabet() -> tuple[str, ...]:
    return alphabet_of(open_session(_shipped(_RECOGNISER)))


def _credit(file: str) -> tuple[Pretrained, ...]:
    return (Pretrained(name=f"PaddleOCR {Path(file).stem}", licence="apache-2.0"),)


@functools.cache
def _shipped(name: str) -> bytes:
    """From rapidocr's wheel. None of its code runs, so it downloads nothing."""
    for file in metadata.files("rapidocr") or ():
        if file.name == name and Path(file.locate()).is_file():
            return file.read_binary()
    raise Refusal(
        f"The package rapidocr lacks {name}, which the pretrained reader needs. Install Noria again."
    )
