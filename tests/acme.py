"""Capabilities of another package. `tests.outsiders` lays this file out as one."""

import os
from typing import Literal

from pydantic import Field

from noria_components.capabilities.answers import Answer, Box, Item, Segment
from noria_components.capabilities.protocol import Document, Picture, Row, Sound, Text, Video
from noria_components.capabilities.records import Capability, Hub, Quality, Template, Wheel
from noria_components.capabilities.shelves import Section
from noria_core.errors import Refusal
from noria_core.records import Input


class Words(Row):
    text: Text
    times: int = Field(1, ge=1, le=3)
    case: Literal["upper", "lower"] = "upper"
    without: list[Text] = Field([], max_length=5)


class Shouted(Answer):
    text: str
    process: int


class Shouter:
    def __init__(self, weights):
        self._ending = (weights / "loud/marks/ending.txt").read_text(encoding="utf-8")

    def answer(self, row):
        if row.text == "hush":
            raise Refusal("That cannot be shouted.")
        words = " ".join(word for word in row.text.split() if word not in row.without)
        return Shouted(text=getattr(words, row.case)() + self._ending * row.times, process=os.getpid())


class Files(Row):
    file: Document
    others: list[Picture] = Field([], max_length=3)
    sound: Sound | None = None
    video: Video | None = None
    label: Text = "page"


class Sizes(Answer):
    boxes: list[Box]
    segments: list[Segment]


class Ruler:
    def __init__(self, weights):
        pass

    def answer(self, row):
        images = [*row.file.pages(), *row.others]
        times = [time for time, _ in row.video.frames(per_second=2)] if row.video else []
        ends = [*times, *([row.sound.seconds] if row.sound else [])]
        return Sizes(
            boxes=[Box(label=row.label, score=1, xyxy=(0, 0, *image.size)) for image in images],
            segments=[Segment(start=0, end=end) for end in ends],
        )


class Tree(Input):
    name: Text


class Forester:
    def __init__(self, weights):
        self._kind = (weights / "kind.txt").read_text(encoding="utf-8")

    def restock(self, shelf):
        self._names = [kept.fields["name"] for kept in shelf.entries()]

    def answer(self, row):
        import acorn

        if row.text == "crash":
            os._exit(1)
        if row.text == "hush":
            raise Refusal("That is no tree.")
        return Shouted(text=" ".join([self._kind, acorn.KIND, *self._names]), process=os.getpid())


def plant(published, weights):
    import acorn

    bark = (published / "acme/bark.txt").read_text(encoding="utf-8")
    (weights / "kind.txt").write_text(f"{bark} {acorn.KIND}", encoding="utf-8")


class Portrait(Input):
    name: Text
    file: Picture


class Like(Input):
    name: Text


class Snap(Row):
    file: Picture
    most: int = Field(5, ge=1, le=5)


class Matches(Answer):
    items: list[Item]
    likes: int


class Album:
    """Ranks the portraits by how near their brightness is."""

    def __init__(self, weights):
        self._scale = float((weights / "scale.txt").read_text(encoding="utf-8"))

    def derive(self, entry):
        if isinstance(entry, Like):
            return {}
        if not (level := self._level(entry.file)):
            raise Refusal("It is too dark.")
        return {"level": level}

    def restock(self, shelf):
        self._portraits, self._likes = shelf.entries("portraits"), len(shelf.entries("likes"))

    def answer(self, row):
        level = self._level(row.file)
        gaps = sorted((abs(one.derived["level"] - level), one.fields["name"]) for one in self._portraits)
        return Matches(
            items=[Item(text=name, score=-gap) for gap, name in gaps[: row.most]], likes=self._likes
        )

    def _level(self, image):
        return self._scale * image.getpixel((0, 0))[0]


_USUAL = {
    "summary": "It serves the tests.",
    "model": "None",
    "licence": "Apache-2.0",
    "quality": (Quality(measure="accuracy", value=1, data="made-up rows", size=2),),
}
_TEXTS = {"group": "language", "row": Words, "answer": Shouted, "example": {"text": "a b", "without": ["b"]}}

SHOUT = Capability(
    **_USUAL | _TEXTS,
    name="shout",
    title="Shouting",
    subcategory="translation",
    adapter="acme:Shouter",
    weights=(Hub(repository="acme/loud", files=("marks/ending.txt",)),),
)
MEASURE = Capability(
    **_USUAL, name="measure", title="Sizes", group="image", row=Files, answer=Sizes, adapter="acme:Ruler"
)
FOREST = Capability(
    **_USUAL | _TEXTS,
    name="forest",
    title="Forest",
    adapter="acme:Forester",
    weights=(Wheel(package="acme", files=("bark.txt",)),),
    prepare="acme:plant",
    extra="trees",
    shelf=(Section("trees", "Trees", Tree),),
)
ALBUM = Capability(
    **_USUAL,
    name="album",
    title="Album",
    group="face",
    row=Snap,
    answer=Matches,
    adapter="acme:Album",
    shelf=(
        Section("portraits", "Portraits", Portrait, most=6, folder="name"),
        Section("likes", "Likes", Like, most=100, events=True),
    ),
)
MOODS = Template(
    name="moods",
    title="Moods",
    summary="Tells a writer's mood.",
    group="language",
    kind="text-classification",
    classes=("glad", "sad"),
    advice="Label 100 texts of each class.",
)
