"""The two kinds that predict one column of a table from the others."""

from noria_components.tables import schema
from noria_core.records import Record


class TableKind(Record):
    name: str
    metric: str
    has_classes: bool
    # The search starts with the first, which is the only one that a very short budget gets.
    algorithms: tuple[str, ...] = ("lightgbm", "xgboost", "mlp")


CLASSIFICATION = TableKind(name=schema.CLASSIFICATION, metric="log_loss", has_classes=True)
REGRESSION = TableKind(name=schema.REGRESSION, metric="rmse", has_classes=False)
