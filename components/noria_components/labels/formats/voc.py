"""Pascal VOC: an XML file of boxes for each image."""

import math
import re
from collections import Counter
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml.ElementTree import fromstring

from noria_components.labels.answers import Answer, Shape
from noria_components.labels.exchange import LabelledItem, LabelSet
from noria_components.labels.formats.export import Export, media_of
from noria_components.labels.formats.frames import Frame, corners_of, frame_of, in_pixels, reported
from noria_components.labels.formats.upload import Upload, well_formed
from noria_components.tables.wording import printable

_SIDES = ("xmin", "ymin", "xmax", "ymax")
_ROOT = re.compile(rb"<annotation[\s>/]")
_DECLARATION = re.compile(r"""\s*<\?xml[^>]*?(?:encoding=["']([\w.-]+)["'][^>]*)?>""")


class Voc:
    def recognise(self, upload: Upload) -> bool:
        return any(_is_voc(upload, name) for name in upload.named(".xml"))

    def read(self, upload: Upload) -> LabelSet:
        items: list[LabelledItem] = []
        pairs: set[tuple[str, str]] = set()
        for name in (name for name in upload.named(".xml") if _is_voc(upload, name)):
            with well_formed(name, "Pascal VOC XML"):
                root = _parse(upload, name)
                pairs |= {(_label(one), one.get("noria_code", "")) for one in root.findall("object")}
                items += _items(upload, name, root)
        return LabelSet(items, _codes(upload, pairs))

    def write(self, export: Export) -> list[str]:
        export.require_media("image")
        items, lost = export.holding([Shape.BOX])
        stems = []
        for one in items:
            name = PurePosixPath(export.place(one, flat_in="JPEGImages"))
            if one.answer is not None:
                stems.append(name.stem)
                export.write_text(f"Annotations/{name.stem}.xml", _document(export, one, name.name))
        export.write_text("ImageSets/Main/default.txt", "".join(f"{stem}\n" for stem in stems))
        return lost


def _codes(upload: Upload, pairs: set[tuple[str, str]]) -> dict[str, str | None]:
    """A class is renamed only if all its objects are. One given another class keeps its old code."""
    names = Counter(code for _, code in pairs)
    exported = upload.sidecar.labels if upload.sidecar else {}
    codes = {name: code for name, code in sorted(pairs) if code and names[code] == 1}
    return {name: exported.get(name) or codes.get(name) for name, _ in sorted(pairs)}


def _is_voc(upload: Upload, name: str) -> bool:
    return bool(_ROOT.search(upload.head(name).replace(b"\0", b"")))


def _parse(upload: Upload, name: str) -> Element:
    """Decoded here, because the parser knows none of the multi-byte encodings that a file may declare."""
    declared = _DECLARATION.match(upload.head(name).decode("latin-1"))
    text = upload.text(name, upload.options.encoding or (declared[1] if declared else None))
    try:
        return fromstring(text.lstrip())
    except ParseError as cause:
        raise ValueError(str(cause)) from cause


def _items(upload: Upload, name: str, root: Element) -> list[LabelledItem]:
    # Images are often renamed together with their XML files, which leaves `filename` out of date.
    stem, stated = name[: -len(".xml")], (root.findtext("filename") or "").strip()
    own = stem + PurePosixPath(stated).suffix
    media = upload.look_up(own, name) or upload.look_up(stem, name) or upload.find(stated or stem, name)
    if media is None:
        return []
    frame = frame_of(media, *(float(root.findtext(f"size/{side}") or 0) for side in ("width", "height")))
    marks = (mark for one in root.findall("object") for mark in reported(upload, media, _box(one, frame)))
    return [LabelledItem(tuple(marks), root.get("noria_item"), media)]


def _label(element: Element) -> str:
    if not (label := (element.findtext("name") or "").strip()):
        raise ValueError("an object has no <name>")
    return label


def _box(element: Element, frame: Frame) -> Answer:
    if element.find("robndbox") is not None:
        x, y, width, height, turn = _numbers(element, "robndbox", ("cx", "cy", "w", "h", "angle"))
        corners = corners_of(x - width / 2, y - height / 2, x + width / 2, y + height / 2, turn)
    else:
        left, top, right, bottom = _numbers(element, "bndbox", _SIDES)
        degrees = float(element.findtext("attributes/attribute[name='rotation']/value") or 0)
        corners = corners_of(left, top, right, bottom, math.radians(degrees))
    return frame.box(_label(element), corners)


def _numbers(element: Element, parent: str, tags: tuple[str, ...]) -> list[float]:
    texts = {tag: element.findtext(f"{parent}/{tag}") or "" for tag in tags}
    if missing := [tag for tag, text in texts.items() if not text.strip()]:
        raise ValueError(f"an object has no <{missing[0]}> in a <{parent}>")
    return [float(text) for text in texts.values()]


def _document(export: Export, one: LabelledItem, name: str) -> str:
    frame = frame_of(media_of(one))
    root = Element("annotation", {"noria_item": one.item} if one.item else {})
    _fill(root, folder="JPEGImages", filename=name)
    _fill(SubElement(root, "size"), width=frame.width, height=frame.height, depth=3)
    for mark in one.answer or ():
        code = export.labels[str(mark.label)]
        element = SubElement(root, "object", {"noria_code": code} if code else {})
        _fill(element, name=mark.label, pose="Unspecified", truncated=0, difficult=0)
        _fill(SubElement(element, "bndbox"), **dict(zip(_SIDES, in_pixels(mark, frame), strict=True)))
    indent(root)
    return tostring(root, "unicode") + "\n"


def _fill(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = printable(str(value))
