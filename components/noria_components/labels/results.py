"""Label Studio's results, to and from marks."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from noria_components.labels.answers import Answer, Mark, Shape

Result = dict[str, Any]
Points = tuple[int | float, ...]
# The control of every generated screen.
CONTROL = "answer"
MAX_MASK_PIXELS = 50_000_000
TYPES = {
    Shape.CLASS: "choices",
    Shape.NUMBER: "number",
    Shape.TEXT: "textarea",
    Shape.BOX: "rectanglelabels",
    Shape.POLYGON: "polygonlabels",
    Shape.POINT: "keypointlabels",
    Shape.MASK: "brushlabels",
    Shape.SPAN: "labels",
    Shape.SEGMENT: "labels",
    Shape.TRACK: "videorectangle",
}


@dataclass(frozen=True)
class Control:
    """A tag that makes marks. `labeller` and `caption` name the tags that add a label or a text to each."""

    name: str
    to_name: str
    type: str
    shape: Shape
    labels: frozenset[str] = frozenset()
    exclusive: bool = True
    labeller: str | None = None
    caption: str | None = None


def marks_of(results: Sequence[Mapping[str, Any]], text: str | None = None) -> Answer:
    """Raises ValueError for results that no screen would send. `text` is what spans point into."""
    try:
        regions = defaultdict(list)
        for number, result in enumerate(results):
            if result["type"] != "relation":
                regions[result.get("id") or number].append(result)
        marks = tuple(mark for parts in regions.values() for mark in _marks(parts, text))
    except (LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise ValueError(f"a result is not in Label Studio's form ({error!r})") from error
    if not all(math.isfinite(number) for mark in marks for number in mark.points):
        raise ValueError("a result holds a number that is not finite")
    return marks


def results_of(
    answer: Answer, control_of: Callable[[Mark], Control], size: tuple[int, int] | None = None
) -> list[Result]:
    results: list[Result] = []
    choices: dict[str, list[str | None]] = {}
    for number, mark in enumerate(answer):
        control = control_of(mark)
        if mark.shape is Shape.CLASS and control.name in choices:
            choices[control.name].append(mark.label)
            continue
        value, pixels = _value(mark, control), mark.points[:2] if mark.shape is Shape.MASK else size
        choices |= {control.name: value["choices"]} if mark.shape is Shape.CLASS else {}
        result: Result = {"id": f"mark{number}", "from_name": control.name, "to_name": control.to_name}
        result |= {"original_width": pixels[0], "original_height": pixels[1]} if pixels else {}
        results.append(result | {"type": control.type, "value": value})
        if control.labeller and mark.label and mark.shape is not Shape.TRACK:
            labelled = value | {"labels": [mark.label]}
            results.append(result | {"from_name": control.labeller, "type": "labels", "value": labelled})
        # A span's text is the marked characters, and no caption.
        if control.caption and mark.text and mark.shape not in (Shape.SPAN, Shape.TEXT):
            captioned = value | {"text": [mark.text]}
            results.append(result | {"from_name": control.caption, "type": "textarea", "value": captioned})
    return results


def _marks(parts: Sequence[Mapping[str, Any]], text: str | None) -> Iterator[Mark]:
    """The results with one id are one region: its place, its labels and its text."""
    bare = [part for part in parts if part["type"] not in ("labels", "textarea", "choices")]
    main = (bare or [part for part in parts if part["type"] == "labels"] or parts)[0]
    kind, value = main["type"].removesuffix("labels"), main["value"]
    control = "" if main["from_name"] == CONTROL else str(main["from_name"])
    typed = [part["value"]["text"] for part in parts if part["type"] == "textarea"]
    caption = "\n".join(line for lines in typed for line in _texts(lines)).strip()
    if kind == "choices":
        labels = dict.fromkeys(_texts(value["choices"]))
        yield from (Mark(shape=Shape.CLASS, label=label, control=control) for label in labels)
    elif kind in ("number", "rating"):
        yield Mark(shape=Shape.NUMBER, points=(float(value[kind]),), control=control)
    elif kind == "textarea":
        yield from [Mark(shape=Shape.TEXT, text=caption, control=control)] if caption else []
    else:
        shape, points = _place(kind, main, text)
        if shape is Shape.SPAN:
            caption = value.get("text", "") if text is None else text[int(points[0]) : int(points[1])]
        named = [part["value"].get(key) for part in parts for key in (f"{kind}labels", "labels")]
        # A screen may label a region with a choice made for that region.
        named += [part["value"]["choices"] for part in parts if part["type"] == "choices"]
        for label in (_texts(next(filter(None, named), [])) or [""]) if points else ():
            yield Mark(shape=shape, label=label or None, points=points, text=caption or None, control=control)


def _texts(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _place(kind: str, result: Mapping[str, Any], text: str | None) -> tuple[Shape, Points]:
    """No points stand for a region with no extent inside the item."""
    value = result["value"]
    aspect = (result.get("original_width") or 1) / (result.get("original_height") or 1)
    if kind == "rectangle":
        box = _box(value, aspect)
        return Shape.BOX, box if box[0] < box[2] and box[1] < box[3] else ()
    if kind == "polygon":
        corners = tuple(_fraction(part) for x, y in value["points"] for part in (x, y))
        return Shape.POLYGON, corners if len(corners) >= 6 else ()
    if kind == "keypoint":
        return Shape.POINT, (_fraction(value["x"]), _fraction(value["y"]))
    if kind == "brush":
        return Shape.MASK, _mask(value["rle"], int(result["original_width"]), int(result["original_height"]))
    if kind == "videorectangle":
        frames = sorted(value["sequence"], key=lambda key: key["frame"])
        keys = ((int(key["frame"]), *_box(key, aspect), int(key.get("enabled", True))) for key in frames)
        return Shape.TRACK, tuple(part for key in keys for part in key)
    if kind:
        raise ValueError(f'Noria does not read results of the type "{result["type"]}"')
    start, end = sorted((float(value["start"]), float(value["end"])))
    if not math.isfinite(start + end):
        raise ValueError("a result holds a number that is not finite")
    # Only a region of a sound has a channel, and it may be on a screen that also shows a text.
    if "text" not in value and (text is None or "channel" in value):
        return Shape.SEGMENT, (max(0.0, start), end) if end > max(0, start) else ()
    return Shape.SPAN, span_in(int(start), int(end), value.get("text"), text)


def _fraction(percent: float) -> float:
    if not math.isfinite(percent):
        raise ValueError("a result holds a number that is not finite")
    return round(min(1.0, max(0.0, percent / 100)), 6)


def _box(value: Mapping[str, float], aspect: float) -> Points:
    """The upright box around it, clipped. Label Studio turns a box about its first corner, in pixels."""
    turn = math.radians(value.get("rotation") or 0)
    cos, sin = math.cos(turn), math.sin(turn)
    sides = [(across, down) for across in (0, value["width"]) for down in (0, value["height"])]
    xs = [value["x"] + across * cos - down * sin / aspect for across, down in sides]
    ys = [value["y"] + across * sin * aspect + down * cos for across, down in sides]
    return tuple(map(_fraction, (min(xs), min(ys), max(xs), max(ys))))


def span_in(start: int, end: int, marked: str | None, text: str | None) -> Points:
    """Label Studio counts code points, and other tools UTF-16 units. The marked characters tell which."""
    if text is not None and marked and marked not in (text[start:end], text[start:end].replace("\n", "\\n")):
        units = text.encode("utf-16-le")
        first, last = (len(units[: 2 * at].decode("utf-16-le", "ignore")) for at in (start, end))
        if marked in (text[first:last], text[first:last].replace("\n", "\\n")):
            start, end = first, last
    start, end = max(0, start), end if text is None else min(end, len(text))
    return (start, end) if start < end else ()


def _mask(rle: list[int], width: int, height: int) -> Points:
    from label_studio_sdk.converter.brush import decode_rle

    from noria_components.labels.masks import runs_of

    # The first four bytes count the values, four for each pixel.
    if not 0 < int.from_bytes(bytes(rle[:4])) == 4 * width * height <= 4 * MAX_MASK_PIXELS:
        raise ValueError("a mask does not have the size of its image")
    pixels = decode_rle(rle).reshape(height, width, 4)[:, :, 3] > 127
    return runs_of(pixels) if pixels.any() else ()


def _value(mark: Mark, control: Control) -> dict[str, Any]:
    percents = [round(100 * number, 4) for number in mark.points]
    match mark.shape:
        case Shape.CLASS:
            return {"choices": [mark.label]}
        case Shape.NUMBER:
            return {control.type: mark.points[0]}
        case Shape.TEXT:
            return {"text": [mark.text]}
        case Shape.BOX:
            value = _rectangle(*percents)
        case Shape.POLYGON:
            value = {"points": [percents[at : at + 2] for at in range(0, len(percents), 2)], "closed": True}
        case Shape.POINT:
            value = {"x": percents[0], "y": percents[1], "width": 0.5}
        case Shape.MASK:
            value = {"format": "rle", "rle": _rle(mark.points)}
        case Shape.TRACK:
            value = {"sequence": list(_key_frames(mark.points))}
        case _:
            value = {"start": mark.points[0], "end": mark.points[1]}
            value |= {"text": mark.text or ""} if mark.shape is Shape.SPAN else {"channel": 0}
    key = "labels" if mark.shape is Shape.TRACK else control.type
    return value | {key: [mark.label]} if mark.label and key.endswith("labels") else value


def _rectangle(left: float, top: float, right: float, bottom: float) -> dict[str, Any]:
    return {"x": left, "y": top, "width": right - left, "height": bottom - top, "rotation": 0}


def _key_frames(points: Points) -> Iterator[dict[str, Any]]:
    for at in range(0, len(points), 6):
        frame, *box, moves = points[at : at + 6]
        yield {"frame": int(frame), "enabled": bool(moves), **_rectangle(*(100 * side for side in box))}


def _rle(points: Points) -> list[int]:
    from label_studio_sdk.converter.brush import mask2rle

    from noria_components.labels.masks import pixels_of

    return list(mask2rle(pixels_of(points).astype("uint8") * 255))
