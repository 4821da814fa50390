"""The kind that raises an alarm for a rare row of a table, or a rare stretch of a series."""

from noria_components.kinds.own import OwnKind, Target, Time, late
from noria_components.tables import schema

TABLE_DETECTORS = ("mixture", "neighbours", "histograms", "isolation-forest")
SERIES_DETECTORS = ("shift", "level", "spread")

ANOMALY_DETECTION = OwnKind(
    name=schema.ANOMALY_DETECTION,
    target=Target.OPTIONAL,
    time=Time.OPTIONAL,
    options=("algorithms", "alarm_rate", "positive", "timezone"),
    metrics=(),
    algorithms=(*TABLE_DETECTORS, *SERIES_DETECTORS),
    check=late("noria_components.anomalies.checking:check"),
    train=late("noria_components.anomalies.training:train"),
    evaluate=late("noria_components.anomalies.evaluation:evaluate"),
)
