"""The kind that predicts a class for each image."""

from noria_components.kinds.media import MediaKind
from noria_components.kinds.own import late
from noria_components.labels.answers import Shape
from noria_components.tables.schema import IMAGE_CLASSIFICATION
from noria_components.training.measure import CLASS_METRICS

LINEAR, RESNET = "linear", "resnet"

CLASSIFICATION = MediaKind(
    name=IMAGE_CLASSIFICATION,
    reads="image",
    shapes=(Shape.CLASS,),
    options=("metric", "positive", "top", "class_weights", "threshold", "algorithms"),
    metrics=CLASS_METRICS,
    algorithms=(LINEAR, RESNET, "densenet", "inception", "pnasnet", "vit"),
    # The checks of every kind for files cover classes.
    check=lambda samples, options: (),
    train=late("noria_components.classifying.training:train"),
    evaluate=late("noria_components.classifying.evaluation:evaluate"),
    takes_timm_names=True,
)
