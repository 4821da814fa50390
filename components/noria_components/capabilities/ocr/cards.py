"""The cards of OCR."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from noria_components.capabilities.answers import Answer, Box, Check, Table, Value
from noria_components.capabilities.ocr.templates import Form
from noria_components.capabilities.protocol import Document, Picture, Row
from noria_components.capabilities.records import Capability, Hub, Quality, Wheel
from noria_components.capabilities.shelves import Section
from noria_core.records import Input, Name

FINDER, RECOGNISER = "models/PP-OCRv6_det_small.onnx", "models/PP-OCRv6_rec_small.onnx"
PP_OCR = Wheel(package="rapidocr", files=(FINDER, RECOGNISER))
TABLE_FINDER = Hub(repository="microsoft/table-transformer-detection", files=("model.safetensors",))
TABLE_PARTS = Hub(
    repository="microsoft/table-transformer-structure-recognition", files=("model.safetensors",)
)

_HERE = "noria_components.capabilities.ocr"
_EXAMPLES = Path(__file__).with_name("examples")
_LANGUAGES = ("zh", "en")

Order = Literal["auto", "rows", "columns"]
MarkSort = Literal["seal", "signature"]


class Paper(Row):
    file: Document
    text_layer: bool = Field(
        True, description="Whether to trust a PDF's own text, which may not be what it shows."
    )


class Prose(Paper):
    order: Order = Field("auto", description="Whether text that stands side by side is read across or down.")


class Transcript(Answer):
    text: str
    boxes: list[Box]


TEXT = Capability(
    name="document-text",
    title="Text of a document",
    summary="Reads photos, scans and PDFs, such as contracts and résumés, in reading order.",
    group="ocr",
    subcategory="general-text",
    model="PP-OCRv6 small",
    licence="Apache-2.0",
    languages=_LANGUAGES,
    quality=(Quality(measure="character error rate", value=0.0, data="made-up scans", size=8),),
    rules="The reading order follows from where the lines are. A PDF's own text is taken as it is.",
    limits="A table of long texts may be read as columns. Scripts that run from the right are not reordered.",
    row=Prose,
    answer=Transcript,
    adapter=f"{_HERE}.texts:Print",
    example={"file": _EXAMPLES / "receipt.png"},
    weights=(PP_OCR,),
)

HANDWRITING = Capability(
    name="handwriting",
    title="Handwriting",
    summary="Reads handwritten notes and forms, line by line.",
    group="ocr",
    subcategory="handwriting",
    model="PP-OCRv6 small",
    licence="Apache-2.0",
    languages=_LANGUAGES,
    quality=(
        Quality(
            measure="character error rate", value=0.023, data="synthetic notes in handwriting fonts", size=6
        ),
        Quality(measure="character error rate", value=0.025, data="real handwritten digits", size=200),
    ),
    limits="It is the model for print, which learnt handwriting too. Real handwritten words are unmeasured.",
    row=Prose,
    answer=Transcript,
    adapter=f"{_HERE}.texts:Handwriting",
    example={"file": _EXAMPLES / "note.png"},
    weights=(PP_OCR,),
)


class Tables(Answer):
    tables: list[Table]


TABLES = Capability(
    name="document-tables",
    title="Tables of a document",
    summary="Finds the tables of a photo, scan or PDF, with or without rules, and gives their cells.",
    group="ocr",
    model="Table Transformer and PP-OCRv6 small",
    licence="MIT and Apache-2.0",
    languages=_LANGUAGES,
    quality=(Quality(measure="cells exactly right", value=1.0, data="cells of made-up tables", size=216),),
    rules="Where a table has all its rules, they give the grid. The model finds and parts the others.",
    limits="A table that goes on over the page is two. A photo must be taken from straight above.",
    row=Paper,
    answer=Tables,
    adapter=f"{_HERE}.tables:TableReader",
    example={"file": _EXAMPLES / "table.png"},
    weights=(PP_OCR, TABLE_FINDER, TABLE_PARTS),
    prepare=f"{_HERE}.exports:tables",
)


class Verifiable(Paper):
    ask_issuer: bool = Field(
        False, description="Whether to send it to its issuer, if a package for that is installed."
    )


class FormRow(Verifiable):
    template: str = Field(
        "",
        max_length=50,
        description="Such as receipt or vat-invoice. Without one, the words on the page choose.",
    )


class Filled(Value):
    value: str | None = Field(None, description="In a plain form, such as 2024-01-31 or 1200.50.")


class Extract(Answer):
    template: str
    fields: list[Filled]
    checks: list[Check]
    text: str


FIELDS = Capability(
    name="document-fields",
    title="Fields of a document",
    summary="Takes the fields from receipts, invoices, tickets, cards, licences, certificates and plates, "
    "and verifies their check digits and sums.",
    group="ocr",
    subcategory="receipts",
    model="PP-OCRv6 small",
    licence="Apache-2.0",
    languages=_LANGUAGES,
    quality=(
        Quality(measure="date exact", value=0.85, data="SROIE receipts", size=20),
        Quality(measure="total exact", value=0.95, data="SROIE receipts", size=20),
        Quality(measure="date and total both exact", value=0.8, data="SROIE receipts", size=20),
        Quality(measure="fields exactly right", value=0.994, data="fields of made-up documents", size=162),
    ),
    rules="The model only reads. Templates of labels and patterns find the fields, and you can add your own.",
    limits="Only its issuer knows whether a document is genuine. Only receipts were tried on real ones.",
    row=FormRow,
    answer=Extract,
    adapter=f"{_HERE}.fields:Extractor",
    example={"file": _EXAMPLES / "receipt.png"},
    weights=(PP_OCR,),
    shelf=(Section("templates", "Templates", Form, most=200, unique=("name",)),),
    small=True,
)


class Signed(Verifiable):
    reference: Picture | None = Field(
        None, description="A seal or signature alone, to use in place of the shelf's."
    )


class Specimen(Input):
    name: Name = Field(description="Whose it is.")
    file: Picture = Field(description="The seal or the signature alone, on plain paper.")
    sort: MarkSort | None = Field(None, description="Without it, whatever has a border is a seal.")


class Located(Box):
    label: MarkSort
    closest: str | None = Field(None, description="The name of the reference that it is most like.")
    similarity: float | None = Field(None, description="To that one, from 0 to 1.")


class Marks(Answer):
    marks: list[Located]
    checks: list[Check]


SEALS = Capability(
    name="seals-and-signatures",
    title="Seals and signatures",
    summary="Locates seals and signatures, reads a round seal, and compares each with your references.",
    group="ocr",
    model="PP-OCRv6 small",
    licence="Apache-2.0",
    languages=_LANGUAGES,
    quality=(
        Quality(measure="right verdicts", value=0.938, data="comparisons of made-up seals", size=16),
        Quality(measure="right verdicts", value=0.938, data="comparisons of made-up signatures", size=16),
    ),
    rules="The model only reads. Colour and strokes locate the marks, and a correlation compares them.",
    limits="A good copy or forgery looks like its reference. Black seals on a page are not found.",
    row=Signed,
    answer=Marks,
    adapter=f"{_HERE}.seals:Inspector",
    example={"file": _EXAMPLES / "signed.png"},
    weights=(PP_OCR,),
    shelf=(Section("references", "Reference seals and signatures", Specimen, most=500, folder="name"),),
)
