"""COCO mAP on BCCD's published test images, after training on its other images."""

import time
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from benchmarks.automl.command import train
from benchmarks.figures import Figure, at_least, at_most
from noria_components.detection.evaluation import compare
from noria_components.labels.answers import Mark, Shape
from noria_components.neural.samples import Sample

BUDGET_S, TARGET = 1200, 0.85
_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def measure(data: Path, scratch: Path, budget_s: float | None = None) -> list[Figure]:
    budget_s = budget_s or BUDGET_S
    _, tested = (unpack(data, part, scratch / part) for part in ("trainval", "test"))
    trained = train(scratch / "trainval", scratch / "model", "--budget", str(budget_s))
    started = time.process_time()
    compared = compare(trained.model, tested)
    image_ms = 1000 * (time.process_time() - started) / len(tested)
    values = compared.scores("map50").values
    return [
        at_least("bccd: mAP at IoU 0.5", values["map50"], TARGET),
        Figure("bccd: mAP at IoU 0.5 to 0.95", values["map"]),
        *(
            Figure(f"bccd: AP at IoU 0.5, {one.label}", one.ap50)
            for one in compared.diagnostics().class_scores
        ),
        Figure("bccd: mAP at IoU 0.5 that the training reported", trained.result.test.value),
        at_most("bccd: time of the training, s", trained.job_s, 1.05 * budget_s),
        Figure("bccd: peak memory, MB", trained.peak_mb),
        Figure("bccd: CPU for one image, ms", image_ms),
    ]


def unpack(data: Path, part: str, folder: Path) -> list[Sample]:
    """The truth is read here and not by Noria, and every box of it counts."""
    samples = []
    with ZipFile(data / "detection/bccd_voc.zip") as archive:
        for name in archive.read(f"BCCD/ImageSets/Main/{part}.txt").decode().split():
            image = Path(archive.extract(f"BCCD/JPEGImages/{name}.jpg", folder))
            root = ElementTree.parse(archive.extract(f"BCCD/Annotations/{name}.xml", folder))
            size = tuple(int(root.findtext(f"size/{side}")) for side in ("width", "height"))
            marks = tuple(_mark(one, size) for one in root.iterfind("object"))
            samples.append(Sample(name, image.name, image, size, marks, name, is_test=part == "test"))
    return samples


def _mark(element: ElementTree.Element, size: tuple[int, int]) -> Mark:
    places = (float(element.findtext(f"bndbox/{name}")) for name in _CORNERS)
    points = tuple(place / side for place, side in zip(places, size * 2, strict=True))
    return Mark(shape=Shape.BOX, label=element.findtext("name"), points=points)
