"""The cards of the image capabilities, with their rows and answers."""

from typing import Annotated, Literal

from pydantic import Field

from noria_components.capabilities.answers import Answer, Box, Check, Item
from noria_components.capabilities.language.cards import RISKS, SAFE, Hit
from noria_components.capabilities.language.models import SENTENCES
from noria_components.capabilities.ocr.cards import PP_OCR
from noria_components.capabilities.protocol import Picture, Row, Text
from noria_components.capabilities.records import Capability, Hub, Quality, Template
from noria_components.capabilities.shelves import Section
from noria_core.records import Input, Name

DETR = Hub(repository="facebook/detr-resnet-50", files=("config.json", "model.safetensors"))
DINO = Hub(repository="facebook/dinov2-small", files=("model.safetensors",))
SIGLIP = Hub(repository="google/siglip2-base-patch16-224", files=("model.safetensors", "tokenizer.json"))
SURE, SIDE, FLAGGED = 0.7, 512, 0.5

_HERE = "noria_components.capabilities.image"
_PHOTOS, _STAND_INS = "model-labelled sample photos", "harmless stand-in classes of EuroSAT"

Share = Annotated[float, Field(gt=0, le=1)]


class Photo(Row):
    file: Picture


class Naming(Photo):
    labels: list[Name] = Field([], max_length=100, description="Your own, in place of the built-in ones.")
    language: Literal["en", "zh"] = Field("en", description="Of the built-in labels.")
    most: int = Field(5, ge=1, le=100, description="How many labels to give.")


class Scene(Photo):
    threshold: Share = Field(SURE, description="Boxes with a lower score are left out.")
    side: int = Field(
        SIDE, ge=256, le=800, description="In pixels. More finds smaller things, and is slower."
    )


class Search(Scene):
    classes: list[Name] = Field([], max_length=80, description="Find only these, such as car.")


class Likeness(Photo):
    most: int = Field(10, ge=1, le=1000, description="How many pictures to give.")
    threshold: float = Field(-1, ge=-1, le=1, description="Pictures with a lower score are left out.")


class Sighting(Photo):
    threshold: Share = Field(0.6, description="How like the example a place must look.")


class Suspect(Photo):
    threshold: Share = Field(FLAGGED, description="The score from which a picture is risky.")


class Post(Suspect):
    text: Text | None = Field(None, description="The picture's caption.")
    text_threshold: Share = Field(0.5, description="How like an example a sentence must be.")


class Named(Input):
    name: Annotated[Text, Field(max_length=500, description="What a search calls it.")]
    file: Picture = Field(description="The picture.")


class Example(Input):
    label: Name = Field(description="Its class, or safe for a harmless one.")
    file: Picture = Field(description="A typical picture.")


class Logo(Input):
    label: Name = Field(description="The brand or advertisement.")
    file: Picture = Field(description="It alone, cropped closely and seen from the front.")


class Labelled(Answer):
    label: str
    items: list[Item] = Field(description="The objects, or the call's own labels.")
    scenes: list[Item] | None = None


class Detected(Answer):
    boxes: list[Box]


class Counted(Answer):
    count: int
    boxes: list[Box]


class Ranked(Answer):
    items: list[Item]


class Screened(Answer):
    label: str
    risky: bool
    checks: list[Check]
    items: list[Item] = Field(description="The picture's score for each class.")


class Reviewed(Screened):
    boxes: list[Box] = Field(description="Logos, and risky lines of text in the picture.")
    hits: list[Hit] = Field(description="In the caption.")
    picture_text: str


EXAMPLES = (Section("pictures", "Example pictures", Example, most=2000, folder="label"),)
_LOGOS = (Section("logos", "Logos and advertisements", Logo, most=200, folder="label"),)

IMAGE_LABELS = Capability(
    name="image-labels",
    title="Objects and scenes",
    summary="Names a picture's main object and its scene, or chooses among labels that you give in the call.",
    group="image",
    subcategory="image-classification",
    model="SigLIP 2 base",
    licence="Apache-2.0",
    languages=("zh", "en"),
    quality=(
        Quality(measure="first object right", value=1.0, data=_PHOTOS, size=18),
        Quality(measure="first scene right", value=0.7, data=_PHOTOS, size=10),
        Quality(measure="accuracy with own labels in English", value=0.56, data="EuroSAT", size=50),
        Quality(measure="accuracy with own labels in Chinese", value=0.54, data="EuroSAT", size=50),
    ),
    limits="It ranks a list of names, so one comes first even where none fits.",
    row=Naming,
    answer=Labelled,
    adapter=f"{_HERE}.naming:Namer",
    weights=(SIGLIP,),
    prepare=f"{_HERE}.exports:namer",
)
OBJECTS = Capability(
    name="objects",
    title="Object detection",
    summary="Draws a box around each object of 80 everyday classes.",
    group="image",
    subcategory="object-detection",
    model="DETR ResNet-50",
    licence="Apache-2.0",
    quality=(
        Quality(measure="recall of classes", value=1.0, data=_PHOTOS, size=10),
        Quality(measure="precision of classes", value=0.77, data=_PHOTOS, size=13),
    ),
    limits="It misses small objects, and may take an object of another class for one that it knows.",
    row=Search,
    answer=Detected,
    adapter=f"{_HERE}.detector:Objects",
    weights=(DETR,),
    prepare=f"{_HERE}.exports:detector",
)
PEOPLE = Capability(
    name="people",
    title="People",
    summary="Finds and counts the people in a picture.",
    group="image",
    subcategory="object-detection",
    model="DETR ResNet-50",
    licence="Apache-2.0",
    quality=(
        Quality(
            measure="exact counts", value=1.0, data="model-labelled pictures of up to two people", size=35
        ),
    ),
    limits="It finds at most 100 people, and is not made for dense crowds.",
    row=Scene,
    answer=Counted,
    adapter=f"{_HERE}.detector:People",
    weights=(DETR,),
    prepare=f"{_HERE}.exports:detector",
)
SIMILAR_IMAGES = Capability(
    name="similar-images",
    title="Similar images",
    summary="Finds the pictures of your own collection that are most like a given one.",
    group="image",
    subcategory="image-search",
    model="DINOv2 small",
    licence="Apache-2.0",
    quality=(
        Quality(measure="precision of the first 10", value=0.73, data="EuroSAT", size=50),
        Quality(measure="source of an altered copy first", value=0.85, data="BCCD", size=40),
    ),
    limits="It compares whole pictures, and does not read the text in them.",
    row=Likeness,
    answer=Ranked,
    adapter=f"{_HERE}.similar:Finder",
    weights=(DINO,),
    prepare=f"{_HERE}.exports:encoder",
    shelf=(Section("pictures", "Pictures", Named, most=100_000),),
)
LOGOS = Capability(
    name="logos",
    title="Logos and advertisements",
    summary="Finds the logos and advertisements that you have shown it, from one example of each.",
    group="image",
    subcategory="object-detection",
    model="SIFT key points (OpenCV)",
    licence="Apache-2.0",
    quality=(
        Quality(measure="recall", value=1.0, data="logos pasted into photos", size=40),
        Quality(measure="false alarms", value=0.0, data="photos without them", size=18),
    ),
    rules="Nothing here is trained. Key points and pixels are matched with the examples on the shelf.",
    limits="Each design needs its own example, also light on dark. It misses plain, tiny or bent logos.",
    row=Sighting,
    answer=Detected,
    adapter=f"{_HERE}.logos:Spotter",
    shelf=_LOGOS,
    small=True,
)
SENSITIVE_IMAGES = Capability(
    name="sensitive-images",
    title="Sensitive pictures",
    summary="Flags pictures that are like your own examples of violence, advertising or any other class.",
    group="image",
    subcategory="image-classification",
    model="DINOv2 small",
    licence="Apache-2.0",
    quality=(
        Quality(measure="recall from 10 examples", value=0.775, data=_STAND_INS, size=40),
        Quality(measure="false alarms", value=0.017, data=_STAND_INS, size=60),
    ),
    rules="The examples on the shelf decide what is risky. It flags nothing until there are some.",
    limits="It was measured on harmless stand-in classes only, never on violent or adult pictures.",
    row=Suspect,
    answer=Screened,
    adapter=f"{_HERE}.sensitive:Screener",
    weights=(DINO,),
    prepare=f"{_HERE}.exports:encoder",
    shelf=EXAMPLES,
)
IMAGE_REVIEW = Capability(
    name="image-review",
    title="Review of picture and text",
    summary="Screens a picture, the text in it and its caption against your own examples, logos and words.",
    group="image",
    subcategory="image-classification",
    model="DINOv2 small, PP-OCR, paraphrase-multilingual-MiniLM-L12-v2, SIFT key points (OpenCV)",
    licence="Apache-2.0",
    languages=("zh", "en"),
    quality=(
        Quality(measure="recall", value=1.0, data="made-up posts", size=12),
        Quality(measure="false alarms", value=0.25, data="made-up posts", size=8),
    ),
    rules="The shelf decides what is risky. Listed words are matched by rules. One finding is enough.",
    limits="It misses a meaning that only picture and text together have. It has no adult-content model.",
    row=Post,
    answer=Reviewed,
    adapter=f"{_HERE}.review:Reviewer",
    example={"text": "Send me the code from your bank and the prize is yours."},
    weights=(DINO, SENTENCES, PP_OCR),
    prepare=f"{_HERE}.exports:reviewer",
    shelf=(*EXAMPLES, *_LOGOS, *RISKS),
)
ADULT_CONTENT = Template(
    name="adult-content",
    title="Adult content",
    summary="Learns from your own labelled pictures which ones are adult content.",
    group="image",
    kind="image-classification",
    classes=("adult", "suggestive", SAFE),
    advice=(
        "Label some hundreds of lawful pictures of each class, from the traffic that you will filter. "
        "Give the safe class many near misses: beaches, sport, medicine, art, and every skin tone."
    ),
)
