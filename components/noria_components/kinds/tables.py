"""The two kinds that predict one column of a table from the others."""

from noria_components.tables import schema
from noria_components.training.measure import CLASS_METRICS, NUMBER_METRICS
from noria_core.records import Record

_OPTIONS = ("metric", "latency_ms", "algorithms", "region")


class TableKind(Record):
    name: str
    metrics: tuple[str, ...]  # The first is the default.
    options: tuple[str, ...]  # The fields of `Options` that it takes.
    has_classes: bool
    # The search starts with the first, which is the only one that a very short budget gets.
    algorithms: tuple[str, ...] = ("lightgbm", "xgboost", "mlp", "extra-trees", "linear", "random-forest")

    @property
    def metric(self) -> str:
        return self.metrics[0]


CLASSIFICATION = TableKind(
    name=schema.CLASSIFICATION,
    metrics=CLASS_METRICS,
    options=(*_OPTIONS, "positive", "top", "class_weights", "threshold"),
    has_classes=True,
)
REGRESSION = TableKind(
    name=schema.REGRESSION, metrics=NUMBER_METRICS, options=(*_OPTIONS, "coverage"), has_classes=False
)
