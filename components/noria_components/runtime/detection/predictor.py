"""Answers each row's image with its boxes."""

from collections import Counter
from collections.abc import Mapping, Sequence

from noria_components.runtime.answers import Answer
from noria_components.runtime.detection.boxes import Boxes
from noria_components.runtime.detection.detector import Detector, Settings
from noria_components.runtime.image_rows import images_in
from noria_components.runtime.manifest import Manifest
from noria_components.runtime.rows import Rows

NETWORK_FILE, SETTINGS_FILE = "detector.onnx", "detector.json"


class Predictor:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes], gpu_memory_mb: int = 0) -> None:
        settings = Settings.model_validate_json(files[SETTINGS_FILE])
        self._detect = Detector(files[NETWORK_FILE], settings, gpu_memory_mb)
        self._column, self._classes = manifest.inputs[0].name, manifest.classes
        self.on_gpu = self._detect.on_gpu

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        return [answer_of(self._detect(image), self._classes) for image in images_in(rows, self._column)]


def answer_of(boxes: Boxes, classes: Sequence[str]) -> Answer:
    found = zip(boxes.labels.tolist(), boxes.scores.tolist(), boxes.corners.tolist(), strict=True)
    return {
        "boxes": [
            {"label": classes[label], "score": round(score, 4), "xyxy": [round(part, 2) for part in corners]}
            for label, score, corners in found
        ]
    }
