"""A labelling screen: what it shows, which answers it can give, and what Noria adds around it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from defusedxml.ElementTree import fromstring

from noria_components.labels.answers import Answer, Mark, Shape
from noria_components.labels.own_config import OBJECTS
from noria_components.labels.results import Control, Result, marks_of, results_of
from noria_components.tables import schema
from noria_core.errors import Refusal

NOTE, FLAG, VERDICT, COMMENT = "noria_note", "noria_flag", "noria_verdict", "noria_comment"
_SHAPES = {
    "Choices": Shape.CLASS,
    "Number": Shape.NUMBER,
    "Rating": Shape.NUMBER,
    "TextArea": Shape.TEXT,
    "Rectangle": Shape.BOX,
    "Polygon": Shape.POLYGON,
    "KeyPoint": Shape.POINT,
    "Brush": Shape.MASK,
    "VideoRectangle": Shape.TRACK,
}
_WHOLE = (Shape.CLASS, Shape.NUMBER)
_REGIONS_OF = {"Text": Shape.SPAN, "Audio": Shape.SEGMENT}
# By what is shown, the shape, and whether a mark has a label and a caption.
_MEDIA_KINDS = {
    ("Image", Shape.CLASS, True, False): schema.IMAGE_CLASSIFICATION,
    ("Audio", Shape.CLASS, True, False): schema.AUDIO_CLASSIFICATION,
    ("Image", Shape.BOX, True, False): schema.OBJECT_DETECTION,
    ("Image", Shape.BOX, False, True): schema.OCR,
    ("Image", Shape.TEXT, False, False): schema.OCR,
}
_WORDS = {
    "en": (
        "I have a question",
        "Your question",
        "Accept",
        "Correct",
        "Reject",
        "The reason, for the annotator",
    ),
    "zh-Hans": ("我有疑问", "你的问题", "通过", "已修正", "驳回", "原因（标注员可见）"),
}


class Verdict(StrEnum):
    ACCEPT = "accept"
    CORRECT = "correct"
    REJECT = "reject"


@dataclass(frozen=True)
class Reply:
    """What someone submitted. `answer` is None if it is one that the screen cannot give."""

    answer: Answer | None
    flagged: bool
    verdict: Verdict | None
    comment: str


class Screen:
    def __init__(self, config: str) -> None:
        self._root: Element = fromstring(config)
        self._objects = {tag.attrib["name"]: tag for tag in self._root.iter() if tag.tag in OBJECTS}
        controls = self._controls()
        if not controls:
            raise Refusal("The configuration has no control that makes a label.")
        # Marks of a screen's only control do not name it, so that they are the same under every screen.
        self.controls = {"" if len(controls) == 1 else control.name: control for control in controls}
        self.shapes = frozenset(control.shape for control in controls)
        self.multiple = [key for key, control in self.controls.items() if not control.exclusive]
        # Each field of the task, and the tag that shows it if it is an object.
        self.fields = {
            field: tag.tag
            for tag in self._root.iter()
            for field in re.findall(r"\$(\w+)", tag.get("value", ""))
        } | {tag.attrib["value"][1:]: tag.tag for tag in self._objects.values()}
        spanned = {
            self._objects[one.to_name].attrib["value"][1:] for one in controls if one.shape is Shape.SPAN
        }
        if len(spanned) > 1:
            raise Refusal("Spans can be marked in one text only.")
        self.span_field = next(iter(spanned), None)

    @property
    def gives_one_class(self) -> bool:
        return self.shapes == {Shape.CLASS} and list(self.controls) == [""] and not self.multiple

    @property
    def kind(self) -> str | None:
        """The kind of model that learns from this screen's answers and gives the like, if there is one."""
        if (control := self.controls.get("")) is None or self.multiple:
            return None
        if media := next((tag for tag in self.fields.values() if tag in ("Image", "Audio", "Video")), None):
            return _MEDIA_KINDS.get((media, control.shape, bool(control.labels), bool(control.caption)))
        if not self.gives_one_class:
            return None
        return schema.TEXT_CLASSIFICATION if "text" in self.fields else schema.CLASSIFICATION

    def config(self, *, reviewing: bool, language: str) -> str:
        flag, question, *verdicts, reason = _WORDS[language]
        view, about = Element("View"), {"toName": next(iter(self._objects))}
        SubElement(view, "Header", value=f"${NOTE}", size="5", style="color: #b45309; white-space: pre-line")
        # A control that is hidden is no longer required.
        unflagged = {"visibleWhen": "choice-unselected", "whenTagName": FLAG, "whenChoiceValue": FLAG}
        SubElement(view, "View", {} if reviewing else unflagged).append(self._root)
        footer = SubElement(view, "View", style="margin-top: 16px; border-top: 1px solid #ddd")
        if reviewing:
            choices = SubElement(
                footer,
                "Choices",
                about,
                name=VERDICT,
                choice="single-radio",
                required="true",
                showInline="true",
            )
            for verdict, text, key in zip(Verdict, verdicts, "acr", strict=True):
                SubElement(choices, "Choice", value=text, alias=verdict.value, hotkey=f"shift+{key}")
        else:
            choices = SubElement(footer, "Choices", about, name=FLAG, choice="multiple")
            SubElement(choices, "Choice", value=flag, alias=FLAG, hotkey="shift+q")
            footer = SubElement(footer, "View", visibleWhen="choice-selected", whenTagName=FLAG)
        text_area = {"name": COMMENT, "maxSubmissions": "1", "editable": "true"}
        SubElement(footer, "TextArea", about | text_area, placeholder=reason if reviewing else question)
        return tostring(view, encoding="unicode")

    def read(self, results: Sequence[Any], data: Mapping[str, Any]) -> Reply:
        """Label Studio's API accepts anything as a result."""
        try:
            ours = {one["from_name"]: one["value"] for one in results if _is_ours(one)}
            verdicts = [Verdict(name) for name in ours.get(VERDICT, {}).get("choices", [])]
            comment = "\n".join(ours.get(COMMENT, {}).get("text", [])).replace("\0", "").strip()[:2000]
            theirs = [one for one in results if not _is_ours(one)]
            answer = self.admit(marks_of(theirs, data[self.span_field] if self.span_field else None))
        except (ValueError, LookupError, TypeError, AttributeError):
            return Reply(None, False, None, "")
        return Reply(answer, FLAG in ours, verdicts[0] if len(verdicts) == 1 else None, comment)

    def admit(self, answer: Answer) -> Answer | None:
        """The answer as this screen gives it, or None if it could not."""
        marks = []
        for mark in answer:
            key = mark.control if mark.control in self.controls else self._control_for(mark.shape)
            control = self.controls.get(key or "")
            if key is None or control is None or control.shape is not mark.shape:
                return None
            # Files often give every box of text one label, which a screen for texts has no place for.
            label = None if control.caption and not control.labels else mark.label
            if label not in control.labels and (label or control.labels):
                return None
            same = (mark.control, mark.label) == (key, label)
            marks.append(mark if same else mark.model_copy(update={"control": key, "label": label}))
        counts = Counter(mark.control for mark in marks)
        single = [key for key, one in self.controls.items() if one.exclusive and one.shape in _WHOLE]
        if any(counts[key] > 1 for key in single) or (single == [""] and not marks):
            return None
        return tuple(marks)

    def results(self, answer: Answer, size: tuple[int, int] | None = None) -> list[Result]:
        return results_of(answer, self._control_of, size)

    def _control_of(self, mark: Mark) -> Control:
        return self.controls[mark.control]

    def _control_for(self, shape: Shape) -> str | None:
        return next((key for key, control in self.controls.items() if control.shape is shape), None)

    def _controls(self) -> list[Control]:
        tags = [tag for tag in self._root.iter() if "toName" in tag.attrib and tag.tag != "Filter"]
        for tag in tags:
            if not tag.get("name") or tag.get("toName") not in self._objects:
                raise Refusal(f"{tag.tag} needs a name, and as its toName the name of what it labels.")
            if _per_region(tag) and tag.tag != "TextArea":
                raise Refusal("Only a TextArea can be asked for each region.")
        return [control for tag in tags if (control := self._control(tag, tags))]

    def _control(self, tag: Element, tags: list[Element]) -> Control | None:
        """None for a tag that only adds to another's regions."""
        to_name = tag.attrib["toName"]
        beside = [other for other in tags if other.get("toName") == to_name]
        regions = _REGIONS_OF.get(self._objects[to_name].tag) if tag.tag == "Labels" else None
        shape = regions or _SHAPES.get(tag.tag.removesuffix("Labels"))
        if shape is None or _per_region(tag):
            return None
        is_region = shape not in (*_WHOLE, Shape.TEXT)
        bare = is_region and not tag.tag.endswith("Labels")
        labeller = next((other for other in beside if bare and other.tag == "Labels"), None)
        caption = next((other.get("name") for other in beside if is_region and _per_region(other)), None)
        labels = (tag if labeller is None else labeller).iter()
        return Control(
            name=tag.attrib["name"],
            to_name=to_name,
            type=tag.tag.lower(),
            shape=shape,
            labels=frozenset(one.attrib["alias"] for one in labels if "alias" in one.attrib),
            exclusive=shape is not Shape.CLASS or tag.get("choice") != "multiple",
            labeller=None if labeller is None else labeller.get("name"),
            caption=caption,
        )


def _is_ours(result: Mapping[str, Any]) -> bool:
    return result.get("from_name") in (FLAG, VERDICT, COMMENT)


def _per_region(tag: Element) -> bool:
    return tag.get("perRegion", "").lower() == "true"
