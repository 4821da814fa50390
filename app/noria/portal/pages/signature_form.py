"""A model's signature, from the import form. A field is named as in a signature's file: `image.divisor`."""

import json
from typing import Any

from noria.portal.pages.visits import Visit
from noria_components.signatures import AudioInput, ImageInput, LogMel, Signature, TextInput, VideoInput
from noria_core.errors import Refusal
from noria_core.records import Input

_MEDIA: dict[str, type[Input]] = {
    "image": ImageInput,
    "audio": AudioInput,
    "video": VideoInput,
    "text": TextInput,
}
TAKES = ("table", *_MEDIA, "tensors", "declared")


def signature_in(visit: Visit) -> Signature | None:
    """None where the form declares nothing, so that the model's file decides."""
    takes = visit.field("takes")
    if takes == "declared":
        return Signature.checked(_object(visit.field("signature")))
    given = {"gives": visit.field("gives"), "outputs": visit.lines("outputs"), "tensors": takes == "tensors"}
    declared: dict[str, Any] = {name: value for name, value in given.items() if value}
    if takes in _MEDIA:
        declared[takes] = _part(visit, takes, _MEDIA[takes], **_composed(visit, takes))
    return Signature.checked(declared) if declared else None


def _part(visit: Visit, prefix: str, record: type[Input], **more: object) -> Input:
    return record.parse({name: visit.field(f"{prefix}.{name}") for name in record.model_fields} | more)


def _composed(visit: Visit, takes: str) -> dict[str, object]:
    """The values that are more than one field's text."""
    if takes == "audio":
        return {"log_mel": _part(visit, "log_mel", LogMel) if visit.field("log_mel.log") else None}
    if takes == "text":
        return {}
    sides = [visit.field("width"), visit.field("height")]
    if any(sides) and not all(sides):
        raise Refusal("Give both the width and the height, or neither.")
    lists = {
        name: visit.field(f"{takes}.{name}").replace(",", " ").split() or None for name in ("mean", "std")
    }
    return lists | {"size": sides if any(sides) else None}


def _object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"The signature is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise Refusal("The signature must be one JSON object.")
    return value
