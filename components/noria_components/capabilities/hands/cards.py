"""The card of hand gestures."""

from typing import Literal

from pydantic import Field

from noria_components.capabilities.answers import Answer, KeyPoints
from noria_components.capabilities.protocol import Picture, Row
from noria_components.capabilities.records import Capability, Quality
from noria_components.capabilities.shelves import Section
from noria_core.records import Input, Name


class Signal(Row):
    file: Picture
    most: int = Field(2, ge=1, le=20, description="How many hands to look for.")
    distance: float = Field(0.2, gt=0, le=1, description="How far a hand's shape may be from an example's.")
    mirrored: bool = Field(False, description="Whether the picture shows hands as a mirror does.")


class Example(Input):
    label: Name = Field(description="The gesture's name.")
    file: Picture = Field(description="A picture with exactly one hand.")


class Hand(KeyPoints):
    """`label` is its gesture."""

    side: Literal["left", "right"]
    by: Literal["example", "rule"]


class Gestures(Answer):
    label: str = Field(description="The largest hand's gesture, or `no hand`.")
    hands: list[Hand] = Field(description="21 points each, in MediaPipe's order. The largest first.")


GESTURES = Capability(
    name="hand-gestures",
    subcategory="object-detection",
    title="Hand gestures",
    summary="Finds hands and their joints, and names common gestures or those that you have shown it.",
    group="image",
    model="MediaPipe Hands 0.10.21",
    licence="Apache-2.0",
    quality=(
        Quality(
            measure="share named rightly by rule",
            value=1.0,
            data="model-labelled photos of open hands and fists",
            size=8,
        ),
        Quality(
            measure="share named rightly by examples",
            value=0.83,
            data="model-labelled photos of open hands and fists",
            size=6,
        ),
    ),
    rules="The model places the joints. The nearest example names the gesture, or else a rule does.",
    limits="It knows no gestures that move. Only the rules for an open palm and a fist were tried on photos.",
    row=Signal,
    answer=Gestures,
    adapter="noria_components.capabilities.hands.reading:Reader",
    environment="mediapipe",
    shelf=(Section("gestures", "Example gestures", Example, most=5000, folder="label"),),
)
