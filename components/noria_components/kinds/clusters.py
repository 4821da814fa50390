"""The kind that groups rows which are alike."""

from noria_components.kinds.own import OwnKind, Target, Time, late
from noria_components.tables import schema

CLUSTERING = OwnKind(
    name=schema.CLUSTERING,
    target=Target.NONE,
    time=Time.NONE,
    options=("algorithms", "clusters"),
    metrics=(),
    algorithms=("k-means", "dbscan"),
    check=late("noria_components.clustering.checking:check"),
    train=late("noria_components.clustering.training:train"),
    evaluate=late("noria_components.clustering.evaluation:evaluate"),
)
