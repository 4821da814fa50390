"""What a model is measured by. This module imports no NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass

from noria_components.training.options import Options
from noria_core.errors import Refusal

AT_THE_TOP = ("lift_at_k", "precision_at_k")
# The first of each is the default.
CLASS_METRICS = (
    "log_loss",
    "accuracy",
    "balanced_accuracy",
    "f1",
    "roc_auc",
    "average_precision",
    *AT_THE_TOP,
)
NUMBER_METRICS = ("rmse", "mae", "r2")
USUAL_TOP = 0.1

_HIGHER_IS_BETTER = {
    *CLASS_METRICS[1:],
    "r2",
    "separation",
    "silhouette",
    "planted_recall",
    "labelled_recall",
    "map50",
    "map",
    "exact",
    "ndcg_at_10",
    "recall_at_10",
}
_MOST_NAMED = 10


@dataclass(frozen=True)
class Measure:
    metric: str | None = None
    positive: str | None = None  # Without one, a metric is the mean over the classes.
    top: float | None = None  # A count of rows, or a share below 1.


def signed(metric: str, number: float) -> float:
    """Turns a metric's value into a loss, for which lower is better, and a loss back into the value."""
    return -number if metric in _HIGHER_IS_BETTER else number


def choose_measure(options: Options, classes: Sequence[str], counts: Sequence[int]) -> Measure:
    """`counts` are the training rows of each class. A number has no classes."""
    metrics = CLASS_METRICS if classes else NUMBER_METRICS
    if (metric := options.metric or metrics[0]) not in metrics:
        raise Refusal(f'"{metric}" is not a metric for this target. Choose from: {", ".join(metrics)}.')
    if not classes:
        return Measure(metric)
    check_classes(options, classes)
    positive = options.positive
    if positive is None and (len(classes) == 2 or metric in AT_THE_TOP or options.threshold or options.top):
        # Of equals the last, since "yes", "true" and "1" sort after their opposites.
        learnt = [(count, name) for count, name in zip(counts, classes, strict=True) if count]
        positive = min(reversed(learnt), key=lambda entry: entry[0])[1]
    return Measure(metric, positive, None if positive is None else options.top or USUAL_TOP)


def check_classes(options: Options, classes: Sequence[str]) -> None:
    """Refuses options that these classes cannot take."""
    weighted = options.class_weights if isinstance(options.class_weights, dict) else ()
    for name in (options.positive, *weighted):
        if name is not None and name not in classes:
            listed = ", ".join(f'"{one}"' for one in classes[:_MOST_NAMED])
            more = f" and {len(classes) - _MOST_NAMED} more" if len(classes) > _MOST_NAMED else ""
            raise Refusal(f'The target has no class "{name}". Its classes are {listed}{more}.')
    if len(classes) == 2 and options.threshold and options.class_weights:
        raise Refusal(
            "Between two classes, a threshold leaves class weights nothing to decide. Give only one."
        )
