"""A user's own Label Studio configuration. It runs in other people's browsers, so only plain tags pass."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from noria_components.labels.tools import inert
from noria_components.tables.wording import quoted
from noria_core.errors import Refusal

OBJECTS = ("Table", "Text", "Image", "Audio", "Video")
_LABELS = ("Choice", "Label")
_TAGS = {
    *(*OBJECTS, *_LABELS, "View", "Header", "Filter", "Collapse", "Panel"),
    *("Choices", "Labels", "TextArea", "Number", "Rating", "VideoRectangle"),
    *(f"{tag}{labels}" for tag in ("Rectangle", "Polygon", "KeyPoint", "Brush") for labels in ("", "Labels")),
}
# These take markup, or an address to load.
_UNSAFE = re.compile(r"html|valuetype|valuelist|resolver|apiurl|on[a-z]+|peritem")
_CHECKED = {
    name.lower(): name
    for name in (
        "name",
        "value",
        "alias",
        "toName",
        "choice",
        "perRegion",
        "whenChoiceValue",
        "whenLabelValue",
    )
}
_STYLES = ("style", "background", "selectedcolor")
_LOADS = re.compile(r"url|image-set|\\", re.IGNORECASE)
_FIELD = re.compile(r"\$\w+")
_MOST_TAGS, _DEEPEST = 5_000, 50


def parse_config(config: str) -> Element:
    try:
        root: Element = fromstring(config.lstrip("\ufeff \t\r\n"), forbid_dtd=True)
    except (ParseError, DefusedXmlException) as error:
        raise Refusal(f"The configuration is not plain XML: {error}.") from error
    tags = list(root.iter())
    if root.tag != "View" or len(tags) > _MOST_TAGS:
        raise Refusal(f"A configuration is one View, with up to {_MOST_TAGS:,} tags.")
    for tag in tags:
        _require_plain(tag)
        _require_spelling(tag)
    _require_shallow(root)
    names = Counter(tag.attrib["name"] for tag in tags if "name" in tag.attrib)
    if twice := [name for name, count in names.items() if count > 1]:
        raise Refusal(f"Several tags have the name {quoted(twice[0])}. Give each its own.")
    return root


def label_names(config: str) -> list[str]:
    return [tag.get("value", "") for tag in parse_config(config).iter() if tag.tag in _LABELS]


def with_codes(config: str, code_of: Callable[[str], str]) -> str:
    """Each label gets its code from the catalogue, for votes to carry."""
    root = parse_config(config)
    for tag in root.iter():
        if tag.tag in _LABELS:
            tag.set("alias", code_of(tag.get("value", "")))
        for condition in {"whenChoiceValue", "whenLabelValue"} & set(tag.attrib):
            tag.set(condition, ",".join(map(code_of, tag.attrib[condition].split(","))))
    return tostring(root, encoding="unicode")


def with_names(config: str, names: Mapping[str, str]) -> str:
    """A configuration that has its codes, under the names that the labels have now."""
    root = parse_config(config)
    for tag in root.iter():
        if tag.tag in _LABELS:
            tag.set("value", inert(names[tag.attrib["alias"]]))
        if codes := tag.get("whenLabelValue"):
            tag.set("whenLabelValue", ",".join(inert(names[code]) for code in codes.split(",")))
    return tostring(root, encoding="unicode")


def _require_shallow(root: Element) -> None:
    level = [root]
    for _ in range(_DEEPEST):
        level = [child for tag in level for child in tag]
    if level:
        raise Refusal(f"Tags may lie {_DEEPEST} deep at most.")


def _require_spelling(tag: Element) -> None:
    """Label Studio's screen ignores an attribute's case, so another spelling would get past the checks."""
    for name in tag.attrib:
        if (known := _CHECKED.get(name.lower(), name)) != name:
            raise Refusal(f"Write the attribute {quoted(name)} of {tag.tag} as {quoted(known)}.")


def _require_plain(tag: Element) -> None:
    if tag.tag not in _TAGS:
        raise Refusal(f"The tag {quoted(tag.tag)} is not allowed. These are: {', '.join(sorted(_TAGS))}.")
    for name, value in tag.attrib.items():
        if _UNSAFE.fullmatch(name.lower()) or (name.lower() in _STYLES and _LOADS.search(value)):
            raise Refusal(
                f"The attribute {quoted(name)} of {tag.tag} could load or run something. Remove it."
            )
    if tag.tag in OBJECTS and not (tag.get("name") and _FIELD.fullmatch(tag.get("value", ""))):
        raise Refusal(f'{tag.tag} needs a name, and a field as its value, such as value="$image".')
    if tag.tag in _LABELS and not tag.get("value", "").strip():
        raise Refusal(f"Each {tag.tag} needs a value.")
    if tag.get("name", "").startswith("noria_"):
        raise Refusal('Names that begin with "noria_" are reserved.')
    # Label Studio would take text inside a tag for markup.
    if (tag.text or "").strip() or (tag.tail or "").strip():
        raise Refusal('Put text in a tag of its own, such as <Header value="Text"/>.')
