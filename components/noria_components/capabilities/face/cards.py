"""The cards of faces."""

from typing import Annotated, Literal

from pydantic import Field

from noria_components.capabilities.answers import Answer, Box, Check, Item, KeyPoints, Segment
from noria_components.capabilities.protocol import Picture, Row, Video
from noria_components.capabilities.records import Capability, Quality, Supplied
from noria_components.capabilities.shelves import Section
from noria_core.records import Input, Name

NETWORK = "resnet.onnx"
RESNET = Supplied(
    folder="dlib",
    files=("dlib_face_recognition_resnet_model_v1.dat",),
    address="https://github.com/davisking/dlib-models",
)
Zoom = Annotated[
    int,
    Field(ge=1, le=6, description="Above 1 it also looks at parts, so many times larger. That is slower."),
]
Distance = Annotated[
    float, Field(gt=0, le=1, description="Faces that are nearer are taken for one person's.")
]

_HERE = "noria_components.capabilities.face"
_PORTRAITS = "portraits of the AT&T Database of Faces"
_UNEVEN = "Error rates differ with skin tone, age and light, and were measured only on well-lit adults."


class Photo(Row):
    file: Picture
    threshold: float = Field(0.5, ge=0.3, le=1, description="The least score of a face.")
    zoom: Zoom = 1


class Faces(Answer):
    count: int
    boxes: list[Box] = Field(description="The largest first.")


DETECTION = Capability(
    name="face-detection",
    subcategory="face-detection",
    title="Face detection",
    summary="Finds the faces in a picture.",
    group="face",
    model="BlazeFace, in MediaPipe 0.10.21",
    licence="Apache-2.0",
    quality=(Quality(measure="share with exactly one face found", value=1.0, data=_PORTRAITS, size=200),),
    limits="Without zoom it misses faces that are narrower than about a twentieth of the picture.",
    row=Photo,
    answer=Faces,
    adapter=f"{_HERE}.finding:Detection",
    environment="mediapipe",
)


class Meshes(Answer):
    count: int
    faces: list[KeyPoints] = Field(description="478 points each, in MediaPipe's order. The largest first.")


LANDMARKS = Capability(
    name="face-landmarks",
    subcategory="face-attributes",
    title="Face landmarks",
    summary="Places 478 points on each face: its outline, brows, eyes, irises, nose and lips.",
    group="face",
    model="Attention Mesh and BlazeFace, in MediaPipe 0.10.21",
    licence="Apache-2.0",
    quality=(
        Quality(
            measure="drift under a turn, as a share of the span of the eyes",
            value=0.01,
            data=_PORTRAITS,
            size=40,
        ),
    ),
    limits="It guesses the points that are hidden, and leaves out faces in profile.",
    row=Photo,
    answer=Meshes,
    adapter=f"{_HERE}.finding:Landmarks",
    environment="mediapipe",
)


class Pair(Row):
    file: Picture
    other: Picture
    distance: Distance = 0.6


class Likeness(Answer):
    label: Literal["same", "different", "no face"]
    distance: float | None = None
    face: Box | None = Field(None, description="The largest face in `file`, which was compared.")
    other_face: Box | None = Field(None, description="The same in `other`.")


COMPARISON = Capability(
    name="face-comparison",
    subcategory="face-comparison",
    title="Face comparison",
    summary="Says whether two pictures show the same person. You supply the weights, as one file.",
    group="face",
    model="dlib's face recognition ResNet, on faces that MediaPipe finds and aligns",
    licence="CC0-1.0, and Apache-2.0 for MediaPipe",
    quality=(
        Quality(
            measure="accuracy", value=1.0, data="pairs of portraits of the AT&T Database of Faces", size=160
        ),
    ),
    limits=f"{_UNEVEN} A photo of a photo passes. Let no decision about a person rest on it alone.",
    row=Pair,
    answer=Likeness,
    adapter=f"{_HERE}.recognition:Comparison",
    weights=(RESNET,),
    prepare=f"{_HERE}.resnet:prepare",
    environment="mediapipe",
)


class Portrait(Input):
    name: Name = Field(description="Whose face it is. A person may have several pictures.")
    file: Picture = Field(description="A picture with exactly one face.")


class Query(Photo):
    distance: Distance = 0.5
    most: int = Field(5, ge=1, le=100, description="How many people to give for each face.")


class Match(Item):
    """`text` is the person's name, `id` their nearest entry, and `score` is 1 less the distance."""

    distance: float


class Known(Box):
    """`label` is the nearest person's name, or `unknown` if there is no match."""

    matches: list[Match]


class Matches(Answer):
    name: str | None = Field(None, description="Of the nearest match of the largest face.")
    faces: list[Known] = Field(description="The largest first.")


SEARCH = Capability(
    name="face-search",
    subcategory="face-comparison",
    title="Face search",
    summary="Looks up faces in the workspace's own gallery. You supply the weights, as one file.",
    group="face",
    model=COMPARISON.model,
    licence=COMPARISON.licence,
    quality=(
        Quality(measure="share of known people named rightly", value=0.992, data=_PORTRAITS, size=120),
        Quality(
            measure="share of strangers given a name, by a gallery of 30",
            value=0.075,
            data=_PORTRAITS,
            size=40,
        ),
    ),
    limits=f"{_UNEVEN} False matches grow with the gallery. Let no decision about a person rest on it alone.",
    row=Query,
    answer=Matches,
    adapter=f"{_HERE}.recognition:Search",
    weights=(RESNET,),
    prepare=COMPARISON.prepare,
    environment="mediapipe",
    shelf=(Section("faces", "Gallery", Portrait, most=20_000, folder="name"),),
)


class Attempt(Row):
    file: Video | None = Field(None, description="The recording. Send none to get a challenge.")
    challenge: str = Field("", max_length=100, description="The one that the recording answers.")
    actions: Literal["both", "blinks", "turns"] = Field("both", description="What a new challenge asks for.")
    steps: int = Field(4, ge=1, le=6, description="How many steps a new challenge has.")
    mirrored: bool = Field(False, description="Whether the recording shows the person as a mirror does.")


class Liveness(Answer):
    label: Literal["challenge", "passed", "failed"]
    challenge: str | None = None
    expires_in_s: int | None = None
    steps: list[Segment] | None = Field(
        None, description="What to do, and when in the recording to begin it."
    )
    checks: list[Check] | None = None
    seen: list[Segment] | None = Field(None, description="The blinks and turns in the recording.")


LIVENESS = Capability(
    name="face-liveness",
    subcategory="face-attributes",
    title="Liveness challenge",
    summary="Asks for blinks and head turns at random times, and checks one recording of them.",
    group="face",
    model=LANDMARKS.model,
    licence="Apache-2.0",
    quality=(
        Quality(measure="share passed", value=1.0, data="real frames, cut to fit the challenge", size=4),
        Quality(measure="share stopped", value=1.0, data="replays and swung photos", size=8),
    ),
    rules="Thresholds on the points tell a blink and a turn. No model looks for a screen or a mask.",
    limits=(
        "It stops a still photo, and most recordings that were made before the challenge. It does not stop a "
        "video that is cut or generated to fit, a mask, or unlimited tries, and identifies nobody."
    ),
    row=Attempt,
    answer=Liveness,
    adapter=f"{_HERE}.liveness:Examiner",
    environment="mediapipe",
)
