"""The kind that reads the text in images: single lines, or whole pages."""

from noria_components.kinds.media import MediaKind
from noria_components.kinds.own import late
from noria_components.labels.answers import Shape
from noria_components.tables import schema

PRETRAINED, RECOGNISERS, FINDERS = "pretrained", ("crnn", "densenet"), ("yolo", "ctpn")

OCR = MediaKind(
    name=schema.OCR,
    reads="image",
    shapes=(Shape.TEXT, Shape.BOX, Shape.POLYGON),
    options=("metric", "algorithms"),
    metrics=("cer",),
    algorithms=(PRETRAINED, *RECOGNISERS, *FINDERS),
    check=late("noria_components.ocr.checking:check"),
    train=late("noria_components.ocr.training:train"),
    evaluate=late("noria_components.ocr.evaluation:evaluate"),
    starter=late("noria_components.ocr.parts:write_starter"),
)
