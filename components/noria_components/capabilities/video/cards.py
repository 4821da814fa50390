"""The cards of video."""

from typing import Annotated, Literal

from pydantic import Field

from noria_components.capabilities.answers import Answer, Box, Check, KeyPoints, Polygon, Segment
from noria_components.capabilities.image.cards import DETR, DINO, EXAMPLES, FLAGGED, Share
from noria_components.capabilities.protocol import Picture, Row, Video
from noria_components.capabilities.records import Capability, Quality
from noria_components.capabilities.shelves import Section
from noria_core.records import Input, Name

Rate = Annotated[float, Field(ge=0.2, le=30, description="How many frames of each second it looks at.")]
Place = tuple[Annotated[float, Field(ge=0, le=1)], Annotated[float, Field(ge=0, le=1)]]

_HERE, _EXPORTS = "noria_components.capabilities.video", "noria_components.capabilities.image.exports"
_CLIPS = "two real clips, model-labelled"
_FOLLOWING = "Boxes are joined into tracks by their motion and colours."
_LOSING = "It needs a fixed camera. Someone who is hidden for over 2 seconds counts as a new person."


class Footage(Row):
    file: Video
    per_second: Rate = 3
    threshold: Share = Field(0.8, description="The score from which a box starts a track.")
    side: int = Field(320, ge=256, le=800, description="In pixels. More finds smaller people, and is slower.")


class Survey(Footage):
    line: list[Place] | None = Field(
        None,
        min_length=2,
        max_length=2,
        description="Two points, in shares of the width and height, such as [[0, 0.5], [1, 0.5]].",
    )
    zone: list[Place] | None = Field(None, min_length=3, max_length=100, description="Its corners, likewise.")
    anchor: Literal["feet", "centre"] = Field("feet", description="The point of a person that counts.")


class Event(Segment):
    track: int


class Counts(Answer):
    people: int = Field(description="How many tracks the video has.")
    entered: int | None = Field(
        None, description="Crossings to the right of the line, seen from its first point."
    )
    exited: int | None = None
    crossings: list[Event] | None = None
    visitors: int | None = Field(None, description="How many people were in the zone.")
    most_at_once: int | None = None
    visits: list[Event] | None = None
    shapes: list[Polygon] = Field(description="The line and the zone, in pixels.")


COUNTING = Capability(
    name="people-counting",
    subcategory="tracking",
    title="People counting",
    summary="Counts the people in a video who cross a line each way, and those who stay in a zone.",
    group="video",
    model="DETR ResNet-50",
    licence="Apache-2.0",
    quality=(Quality(measure="share of counts that are exact", value=1.0, data=_CLIPS, size=18),),
    rules=_FOLLOWING,
    limits=f"{_LOSING} It was not measured on crowds.",
    row=Survey,
    answer=Counts,
    adapter=f"{_HERE}.people:Counter",
    example={"line": [[0, 0.5], [1, 0.5]]},
    weights=(DETR,),
    prepare=f"{_EXPORTS}:detector",
)


class Sighted(Box):
    time: float


class Route(Event):
    boxes: list[Sighted]


class Routes(Answer):
    people: int
    tracks: list[Route]


TRACKS = Capability(
    name="people-tracks",
    subcategory="tracking",
    title="Tracks of people",
    summary="Follows each person through a video, and gives their box at each moment.",
    group="video",
    model=COUNTING.model,
    licence="Apache-2.0",
    quality=(Quality(measure="share of frames with the right tracks", value=1.0, data=_CLIPS, size=68),),
    rules=_FOLLOWING,
    limits=COUNTING.limits,
    row=Footage,
    answer=Routes,
    adapter=f"{_HERE}.people:Follower",
    weights=(DETR,),
    prepare=COUNTING.prepare,
)


class Body(KeyPoints):
    """`scores` says how likely each point is to be in sight."""

    track: int


class Bodies(Answer):
    people: int
    names: list[str] = Field(description="Of each body's 33 points.")
    bodies: list[Body]


KEY_POINTS = Capability(
    name="body-key-points",
    subcategory="tracking",
    title="Body key points",
    summary="Places 33 points on each body in a video: head, arms, hands, legs and feet.",
    group="video",
    model="DETR ResNet-50, and BlazePose in MediaPipe 0.10.21",
    licence="Apache-2.0",
    quality=(
        Quality(measure="share of bodies found", value=0.98, data=_CLIPS, size=55),
        Quality(measure="share of frames with a false body", value=0.0, data=_CLIPS, size=68),
    ),
    rules=_FOLLOWING,
    limits="It needs a person's head to be in view, and guesses the points that are hidden.",
    row=Footage,
    answer=Bodies,
    adapter=f"{_HERE}.bodies:Poser",
    weights=(DETR,),
    prepare=COUNTING.prepare,
    environment="mediapipe",
)


class Sample(Input):
    value: Name = Field(description="Such as helmet, or no helmet.")
    attribute: Name = Field(
        "attribute", description="Such as headgear. It needs examples of two values or more."
    )
    file: Picture = Field(description="One person, cropped closely.")


class Trait(Answer):
    attribute: str
    value: str
    score: float


class Described(Event):
    """`text` sums up the attributes."""

    attributes: list[Trait]
    box: Sighted = Field(description="Where the person is seen largest.")


class Descriptions(Answer):
    people: int
    tracks: list[Described]
    checks: list[Check]


ATTRIBUTES = Capability(
    name="person-attributes",
    subcategory="tracking",
    title="Person attributes",
    summary="Describes each person in a video by attributes that you show it, such as a helmet or a uniform.",
    group="video",
    model="DETR ResNet-50 and DINOv2 small",
    licence="Apache-2.0",
    quality=(
        Quality(
            measure="accuracy on glasses",
            value=1.0,
            data="model-labelled portraits of the AT&T Database of Faces",
            size=40,
        ),
    ),
    rules=f"The examples on the shelf decide the attributes. It has none of its own. {_FOLLOWING}",
    limits="It looks at the whole person, so small things need many examples, of many people in each value.",
    row=Footage,
    answer=Descriptions,
    adapter=f"{_HERE}.attributes:Describer",
    weights=(DETR, DINO),
    prepare=f"{_HERE}.attributes:prepare",
    shelf=(Section("people", "Example people", Sample, most=2000, folder="value"),),
)


class Screening(Row):
    file: Video
    per_second: Rate = 1
    threshold: Share = Field(FLAGGED, description="The score from which a frame is risky.")


class Ranges(Answer):
    label: str = Field(description="The class with the highest score, or `safe`.")
    risky: bool
    checks: list[Check]
    ranges: list[Segment]


RISKY_RANGES = Capability(
    name="risky-video",
    subcategory="video-classification",
    title="Risky content in video",
    summary="Gives the time ranges that are like your own example pictures of violence or any other class.",
    group="video",
    model="DINOv2 small",
    licence="Apache-2.0",
    quality=(
        Quality(
            measure="share of risky frames found",
            value=0.31,
            data="a made-up clip of EuroSAT pictures",
            size=13,
        ),
        Quality(
            measure="share of harmless frames flagged",
            value=0.0,
            data="a made-up clip of EuroSAT pictures",
            size=27,
        ),
    ),
    rules="The examples on the shelf decide what is risky. It flags nothing until there are some.",
    limits="It sees no sound or motion, and misses much with few examples. It was measured on a stand-in.",
    row=Screening,
    answer=Ranges,
    adapter=f"{_HERE}.risks:Screener",
    weights=(DINO,),
    prepare=f"{_EXPORTS}:encoder",
    shelf=EXAMPLES,
)
