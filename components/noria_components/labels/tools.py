"""The labelling tools that Noria generates, as Label Studio configurations."""

from collections.abc import Mapping
from enum import StrEnum
from xml.etree.ElementTree import Element, SubElement, tostring

from noria_components.labels.results import CONTROL


class Tool(StrEnum):
    ROW_CLASSES = "row-classes"
    ROW_NUMBER = "row-number"
    TEXT_CLASSES = "text-classes"
    TEXT_SPANS = "text-spans"
    IMAGE_CLASSES = "image-classes"
    IMAGE_BOXES = "image-boxes"
    IMAGE_POLYGONS = "image-polygons"
    IMAGE_MASKS = "image-masks"
    IMAGE_POINTS = "image-points"
    IMAGE_TRANSCRIPTION = "image-transcription"
    IMAGE_TEXT_BOXES = "image-text-boxes"
    AUDIO_CLASSES = "audio-classes"
    AUDIO_SEGMENTS = "audio-segments"
    AUDIO_TRANSCRIPTION = "audio-transcription"
    VIDEO_CLASSES = "video-classes"
    VIDEO_TRACKS = "video-tracks"

    @property
    def shows(self) -> str:
        return self.partition("-")[0]

    @property
    def asks(self) -> str:
        return self.partition("-")[2]

    @property
    def has_labels(self) -> bool:
        return self.asks not in ("number", "transcription", "text-boxes")


_OBJECTS: dict[str, tuple[str, dict[str, str]]] = {
    "row": ("Table", {}),
    "text": ("Text", {}),
    "image": ("Image", {"zoomControl": "true", "maxHeight": "calc(100vh - 360px)"}),
    "audio": ("Audio", {"hotkey": "ctrl+p"}),
    "video": ("Video", {}),
}
_CONTROLS: dict[str, tuple[str, dict[str, str]]] = {
    "classes": ("Choices", {}),
    "number": ("Number", {"required": "true", "step": "any"}),
    "spans": ("Labels", {}),
    "segments": ("Labels", {}),
    "tracks": ("Labels", {}),
    "boxes": ("RectangleLabels", {}),
    "polygons": ("PolygonLabels", {}),
    "masks": ("BrushLabels", {}),
    "points": ("KeyPointLabels", {}),
    "transcription": ("TextArea", {"rows": "3", "editable": "true", "maxSubmissions": "1"}),
    "text-boxes": ("Rectangle", {"strokeWidth": "2"}),
}
# Each box gets a field in the panel of regions, so that a whole page's texts can be read at once.
_CAPTION = {"perRegion": "true", "displayMode": "region-list", "required": "true"}
_HOTKEYS = "1234567890qwetasdfgzxcvb"
_SEARCHED_FROM = 8


def tool_config(tool: Tool, labels: Mapping[str, str], exclusive: bool) -> str:
    """`labels` gives each code its name. Votes carry the code, so a name can change under them."""
    view = Element("View", style="display: flex; flex-wrap: wrap; gap: 24px; align-items: flex-start")
    tag, attributes = _OBJECTS[tool.shows]
    shown = SubElement(view, "View", style="flex: 3 1 360px; min-width: 0")
    SubElement(shown, tag, attributes, name="item", value=f"${tool.shows}")
    width = "100%" if tool.asks in ("transcription", "text-boxes") else "200px"
    side = SubElement(view, "View", style=f"flex: 1 1 {width}; max-height: 60vh; overflow: auto")
    name = "tracked" if tool is Tool.VIDEO_TRACKS else CONTROL
    if tool is Tool.VIDEO_TRACKS:
        SubElement(side, "VideoRectangle", name=CONTROL, toName="item")
    if tool.has_labels and len(labels) >= _SEARCHED_FROM:
        SubElement(side, "Filter", name="search", toName=name, hotkey="shift+f", minlength="1")
    tag, attributes = _CONTROLS[tool.asks]
    if tool.asks == "classes":
        attributes = {"choice": "single-radio", "required": "true"} if exclusive else {"choice": "multiple"}
    control = SubElement(side, tag, attributes, name=name, toName="item")
    if tool is Tool.IMAGE_TEXT_BOXES:
        SubElement(side, "TextArea", _CONTROLS["transcription"][1] | _CAPTION, name="says", toName="item")
    for number, (code, label) in enumerate(labels.items() if tool.has_labels else ()):
        hotkey = {"hotkey": _HOTKEYS[number]} if number < len(_HOTKEYS) else {}
        SubElement(control, "Choice" if tag == "Choices" else "Label", hotkey, value=inert(label), alias=code)
    return tostring(view, encoding="unicode")


def inert(text: str) -> str:
    """Label Studio takes `$word` for a field of the task. Invisible joiners keep it text."""
    return text.replace("$", "\u2060$\u2060")
