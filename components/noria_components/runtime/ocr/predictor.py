"""Answers each row's image with its text. A page's lines are found, read one by one, and put in order."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from PIL import Image
from pydantic import Field

from noria_components.runtime.answers import Answer
from noria_components.runtime.detection.detector import Settings
from noria_components.runtime.image_rows import images_in
from noria_components.runtime.manifest import Manifest
from noria_components.runtime.ocr.finders import PretrainedFinder, TrainedFinder
from noria_components.runtime.ocr.recogniser import Recogniser, Recognition
from noria_components.runtime.ocr.regions import Region, page_text, rows_of
from noria_components.runtime.rows import Rows
from noria_components.runtime.sessions import runs_on_gpu
from noria_core.records import Record

RECOGNISER_FILE, RECOGNITION_FILE = "recogniser.onnx", "recogniser.json"
FINDER_FILE, FINDING_FILE = "finder.onnx", "finder.json"
LABEL = "text"

# What is read with less confidence on a page is mostly a stain, a logo or a rule.
LEAST_SCORE = 0.5

Read = Callable[[Image.Image], tuple[str, float]]


class Finding(Record):
    gives: Literal["cores", "boxes", "strips"] = Field(description="As PP-OCR, YOLO and CTPN do.")
    settings: Settings | None = Field(None, description="PP-OCR has none.")


class Predictor:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes], gpu_memory_mb: int = 0) -> None:
        recognition = Recognition.model_validate_json(files[RECOGNITION_FILE])
        recogniser = Recogniser(recognition, files[RECOGNISER_FILE], gpu_memory_mb)
        self._column, self._read = manifest.inputs[0].name, recogniser.read
        self._find = _finder(files, gpu_memory_mb) if "boxes" in manifest.fields else None
        self.on_gpu = runs_on_gpu(recogniser.session)

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        return [
            page_answer(image, self._find(image), self._read)
            if self._find
            else line_answer(image, self._read)
            for image in images_in(rows, self._column)
        ]


def line_answer(line: Image.Image, read: Read) -> Answer:
    text, score = read(line)
    return {"text": text, "score": round(score, 4)}


def page_answer(page: Image.Image, regions: Sequence[Region], read: Read) -> Answer:
    lines = [(region, line_answer(region.cut(page), read)) for region in regions]
    lines = [(region, line) for region, line in lines if line["text"] and line["score"] >= LEAST_SCORE]
    boxes = [{"label": LABEL, **line, "xyxy": region.xyxy(page.size)} for region, line in lines]
    rows = rows_of([region for region, _ in lines])
    return {
        "text": page_text(rows, [line["text"] for _, line in lines]),
        "boxes": [boxes[place] for row in rows for place in row],
    }


def _finder(files: Mapping[str, bytes], gpu_memory_mb: int) -> Callable[[Image.Image], list[Region]]:
    finding = Finding.model_validate_json(files[FINDING_FILE])
    if not finding.settings:
        return PretrainedFinder(files[FINDER_FILE], gpu_memory_mb)
    return TrainedFinder(files[FINDER_FILE], finding.settings, finding.gives == "strips", gpu_memory_mb)
