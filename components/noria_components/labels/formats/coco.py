"""COCO JSON: boxes, polygons, masks and key points."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from shapely import Polygon

from noria_components.labels.answers import Answer, Mark, Shape
from noria_components.labels.exchange import LabelledItem, LabelSet
from noria_components.labels.formats import coco_masks
from noria_components.labels.formats.export import Export, media_of
from noria_components.labels.formats.frames import Frame, corners_of, frame_of, in_pixels, reported
from noria_components.labels.formats.rows import as_text
from noria_components.labels.formats.sidecar import Identity, identity_of
from noria_components.labels.formats.upload import Upload, well_formed
from noria_components.labels.masks import pixels_of

Json = Mapping[str, Any]
_SECTION = re.compile(rb'"(images|annotations|categories|licenses)"\s*:\s*\[')


class Coco:
    def recognise(self, upload: Upload) -> bool:
        return bool(_documents(upload))

    def read(self, upload: Upload) -> LabelSet:
        items: list[LabelledItem] = []
        labels: dict[str, str | None] = {}
        for name, document in _documents(upload).items():
            with well_formed(name, "COCO JSON"):
                labels |= {_name(one): _code(one) for one in document.get("categories", [])}
                items += _items(upload, name, document)
        return LabelSet(items, labels)

    def write(self, export: Export) -> list[str]:
        export.require_media("image")
        items, lost = export.holding([Shape.BOX, Shape.POLYGON, Shape.MASK, Shape.POINT], "text", "control")
        ids = {name: number for number, name in enumerate(export.labels, 1)}
        images: list[Json] = []
        annotations: list[Json] = []
        for number, one in enumerate(items, 1):
            name, frame = export.place(one), frame_of(media_of(one))
            # A listed image without annotations is a negative, so an unlabelled one is not listed.
            if one.answer is not None:
                size = {"width": frame.width, "height": frame.height}
                images.append({"id": number, "file_name": name, **size, "noria": identity_of(one)})
            for mark in one.answer or ():
                link = {"id": len(annotations) + 1, "image_id": number, "category_id": ids[str(mark.label)]}
                annotations.append(link | _annotation(mark, frame))
        document = {"info": {}, "images": images, "annotations": annotations}
        export.write_json("annotations.json", document | {"categories": list(_categories(export))})
        return lost


def _documents(upload: Upload) -> dict[str, Json]:
    found = {
        name: upload.json(name)
        for name in upload.named(".json")
        if upload.opens_with(name, b"{") and _SECTION.search(upload.head(name).replace(b"\0", b""))
    }
    return {name: document for name, document in found.items() if "images" in document}


def _name(category: Json) -> str:
    if not (name := as_text(category["name"]).strip()):
        raise ValueError("a category has no name")
    return name


def _code(category: Json) -> str | None:
    return str(category["noria_code"]) if category.get("noria_code") else None


def _items(upload: Upload, name: str, document: Json) -> Iterator[LabelledItem]:
    categories = {str(one["id"]): one for one in document.get("categories", [])}
    by_image = defaultdict(list)
    for annotation in document.get("annotations", []):
        by_image[str(annotation["image_id"])].append(annotation)
    for image in document["images"]:
        annotations = by_image.pop(str(image["id"]), [])
        if media := upload.find(image["file_name"], name):
            frame = frame_of(media, float(image.get("width") or 0), float(image.get("height") or 0))
            marks = [reported(upload, media, _marks(one, categories, frame)) for one in annotations]
            answer = tuple(mark for some in marks for mark in some) if "annotations" in document else None
            yield LabelledItem(answer, media=media, **dict(Identity.model_validate(image.get("noria", {}))))
    for image_id, annotations in by_image.items():
        for _ in annotations:
            upload.report("annotation", "left out, with an image_id that no image has", image_id)


def _marks(annotation: Json, categories: Mapping[str, Json], frame: Frame) -> Answer:
    if "category_id" not in annotation:
        return (Mark(shape=Shape.TEXT, text=annotation["caption"]),)
    if (category := categories.get(str(annotation["category_id"]))) is None:
        raise ValueError(f"no category has the id {annotation['category_id']}")
    marks = (*_regions(annotation, _name(category), frame), *_key_points(annotation, category, frame))
    extras = annotation.get("noria", {})
    return tuple(Mark(**dict(mark) | extras) for mark in marks) if extras else marks


def _regions(annotation: Json, label: str, frame: Frame) -> Answer:
    outline, box = annotation.get("segmentation"), _box(annotation, label, frame)
    if isinstance(outline, dict):
        return frame.mask(label, coco_masks.decode(outline))
    if not outline and not annotation.get("bbox") and not annotation.get("keypoints"):
        return (Mark(shape=Shape.CLASS, label=label),)
    parts = [outline] if outline and not isinstance(outline[0], list) else outline or []
    polygons = tuple(mark for part in parts for mark in frame.polygon(label, [float(x) for x in part]))
    return box if not polygons or ("noria" not in annotation and _restates(polygons, box)) else polygons


def _box(annotation: Json, label: str, frame: Frame) -> Answer:
    if not annotation.get("bbox"):
        return ()
    left, top, width, height = map(float, annotation["bbox"])
    degrees = float(annotation.get("rotation") or dict(annotation.get("attributes") or {}).get("rotation", 0))
    return frame.box(label, corners_of(left, top, left + width, top + height, math.radians(degrees)))


def _restates(polygons: Answer, box: Answer) -> bool:
    """Some tools fill in `segmentation` with the corners of the box."""
    if len(polygons) > 1 or not box:
        return False
    points, (left, top, right, bottom) = polygons[0].points, box[0].points
    corners = {(x, y) for x in (left, right) for y in (top, bottom)}
    return set(zip(points[::2], points[1::2], strict=True)) == corners


def _key_points(annotation: Json, category: Json, frame: Frame) -> Iterator[Mark]:
    numbers = [float(number) for number in annotation.get("keypoints") or []]
    names = [] if "noria" in annotation else category.get("keypoints") or []
    for at, (x, y, visible) in enumerate(zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)):
        label = str(names[at]) if at < len(names) else _name(category)
        yield from [Mark(shape=Shape.POINT, label=label, points=frame.fractions((x, y)))] if visible else []


def _categories(export: Export) -> Iterator[Json]:
    pointed = {mark.label for one in export.items for mark in one.answer or () if mark.shape is Shape.POINT}
    for number, (name, code) in enumerate(export.labels.items(), 1):
        yield {"id": number, "name": name, "noria_code": code} | (
            {"keypoints": [name]} if name in pointed else {}
        )


def _annotation(mark: Mark, frame: Frame) -> dict[str, Any]:
    place = _of_mask(mark) if mark.shape is Shape.MASK else _of_points(mark.shape, in_pixels(mark, frame))
    return place | {
        "iscrowd": 0,
        "noria": mark.model_dump(include={"text", "control"}, exclude_defaults=True),
    }


def _of_mask(mark: Mark) -> dict[str, Any]:
    pixels = pixels_of(mark.points)
    xs, ys = (np.flatnonzero(pixels.any(axis)).tolist() or [0] for axis in (0, 1))
    bounds = [xs[0], ys[0], xs[-1] + 1 - xs[0], ys[-1] + 1 - ys[0]]
    return {"bbox": bounds, "area": int(pixels.sum()), "segmentation": coco_masks.encode(pixels)}


def _of_points(shape: Shape, points: list[float]) -> dict[str, Any]:
    xs, ys = points[::2], points[1::2]
    width, height = round(max(xs) - min(xs), 2), round(max(ys) - min(ys), 2)
    box = {"bbox": [min(xs), min(ys), width, height], "area": width * height, "segmentation": []}
    if shape is Shape.POLYGON:
        return box | {"segmentation": [points], "area": Polygon(list(zip(xs, ys, strict=True))).area}
    return box | {"keypoints": [*points, 2], "num_keypoints": 1} if shape is Shape.POINT else box
