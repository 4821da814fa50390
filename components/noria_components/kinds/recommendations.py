"""The kind that ranks items for users, from a table of who took what."""

from noria_components.kinds.own import OwnKind, Target, Time, late
from noria_components.tables import schema

RECOMMENDATION = OwnKind(
    name=schema.RECOMMENDATION,
    target=Target.NONE,
    time=Time.OPTIONAL,
    has_series=False,
    options=("algorithms", "user", "item", "rating", "topic"),
    metrics=(),
    algorithms=("item-knn", "ease"),
    check=late("noria_components.recommendation.checking:check"),
    train=late("noria_components.recommendation.training:train"),
    evaluate=late("noria_components.recommendation.evaluation:evaluate"),
)
