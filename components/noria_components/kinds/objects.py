"""The kind that finds objects in images."""

from noria_components.kinds.media import MediaKind
from noria_components.kinds.own import late
from noria_components.labels.answers import Shape
from noria_components.tables import schema

DETECTION = MediaKind(
    name=schema.OBJECT_DETECTION,
    reads="image",
    shapes=(Shape.BOX,),
    options=("metric", "algorithms", "threshold"),
    metrics=("map50", "map"),
    algorithms=("yolo", "faster-rcnn", "ssd", "rfcn"),
    check=late("noria_components.detection.checking:check"),
    train=late("noria_components.detection.training:train"),
    evaluate=late("noria_components.detection.evaluation:evaluate"),
)
