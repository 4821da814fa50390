"""Plots of a training, as PNG files."""

import functools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noria_components.forecasting.plots import draw_errors, draw_forecast
from noria_components.training.measure import signed
from noria_components.training.media_records import ClassScore
from noria_components.training.mistake_plots import draw_mistakes
from noria_components.training.records import Confusion, Diagnostics, TrialSummary
from noria_components.training.unsupervised_plots import draw_alarms, draw_clusters

_CHINESE_FONTS = ("Noto Sans CJK", "Source Han Sans", "WenQuanYi", "PingFang", "Microsoft YaHei", "SimHei")
_MOST_NAMES = 20
_LONGEST_NAME = 24


def draw_plots(
    folder: Path,
    trials: Sequence[TrialSummary],
    metric: str,
    found: Diagnostics,
    paths: Mapping[str, Path] | None = None,
) -> None:
    """`paths` has the test files that `found` shows, by item."""
    # Without `parse_math`, a name such as "$ per $100" would be read as a formula.
    with (
        matplotlib.rc_context({"font.family": _fonts(), "text.parse_math": False}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        with _plot(folder / "search_history.png", "Search history") as axes:
            _history(axes, trials, metric)
        if found.importance:
            with _plot(folder / "feature_importance.png", "Feature importance", left=0.36) as axes:
                _importance(axes, found.importance)
        if found.clusters:
            with _plot(folder / "clusters.png", "Rows by cluster") as axes:
                draw_clusters(axes, found.clusters)
        elif found.alarms:
            with _plot(folder / "scores.png", "Test rows by score") as axes:
                draw_alarms(axes, found.alarms)
        elif found.confusion:
            with _plot(folder / "confusion_matrix.png", "Test rows by class", left=0.36, bottom=0.34) as axes:
                _confusion(axes, found.confusion)
        if found.forecasts:
            with _plot(folder / "forecast.png", "A typical forecast among the test rows") as axes:
                draw_forecast(axes, found.forecasts)
            with _plot(folder / "error_by_step.png", "Test error by step") as axes:
                draw_errors(axes, found.forecasts)
        if found.class_scores:
            with _plot(folder / "average_precision.png", "Average precision by class", left=0.36) as axes:
                _precisions(axes, found.class_scores)
        if found.mistakes and paths:
            draw_mistakes(folder, found, paths, _font_files())
        if found.residuals:
            with _plot(folder / "residuals.png", "Residuals on the test rows") as axes:
                _residuals(axes, found.residuals)


@contextmanager
def _plot(file: Path, title: str, left: float = 0.12, bottom: float = 0.1) -> Iterator[Axes]:
    # Fixed margins: an automatic layout draws everything twice.
    figure = Figure(figsize=(8, 6), dpi=100)
    axes = figure.add_axes((left, bottom, 0.96 - left, 0.93 - bottom), title=title)
    yield axes
    figure.savefig(file, pil_kwargs={"compress_level": 1})


def _history(axes: Axes, trials: Sequence[TrialSummary], metric: str) -> None:
    scored = sorted(
        (trial.number, trial.score, trial.algorithm) for trial in trials if trial.score is not None
    )
    numbers, losses, algorithms = map(np.array, zip(*scored, strict=True))
    sign = signed(metric, 1)
    for name in np.unique(algorithms):
        axes.plot(numbers[algorithms == name], sign * losses[algorithms == name], "o", label=name)
    axes.step(numbers, sign * np.minimum.accumulate(losses), where="post", color="grey", label="best so far")
    axes.set(xlabel="trial", ylabel=f"validation {metric}")
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.legend(loc="upper right" if sign > 0 else "lower right")


def _importance(axes: Axes, importance: Mapping[str, float]) -> None:
    ranked = sorted(enumerate(importance.items(), 1), key=lambda entry: entry[1][1])[-_MOST_NAMES:]
    labels = [_legible(name, f"input {number}") for number, (name, _) in ranked]
    axes.barh(range(len(ranked)), [share for _, (_, share) in ranked], tick_label=labels)
    axes.set(xlabel="share of the importance")


def _confusion(axes: Axes, confusion: Confusion) -> None:
    labels = [_legible(name, f"class {number}") for number, name in enumerate(confusion.classes, 1)]
    counts = np.array(confusion.counts)
    axes.imshow(counts, cmap="Blues", vmin=0, aspect="auto", interpolation="nearest")
    for row, column in zip(*counts.nonzero(), strict=True):
        colour = "white" if counts[row, column] > counts.max() / 2 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(labels)), labels, rotation=40, ha="right")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="predicted", ylabel="true")


def _precisions(axes: Axes, scores: Sequence[ClassScore]) -> None:
    """Of many classes, the worst."""
    ranked = sorted(enumerate(scores, 1), key=lambda entry: entry[1].ap50)[:_MOST_NAMES]
    labels = [f"{_legible(one.label, f'class {number}')} ({one.boxes:,})" for number, one in ranked]
    places = np.arange(len(ranked))
    axes.barh(places + 0.2, [one.ap50 for _, one in ranked], 0.4, label="at IoU 0.5")
    axes.barh(places - 0.2, [one.ap for _, one in ranked], 0.4, label="at IoU 0.5 to 0.95")
    axes.set_yticks(places, labels)
    axes.set(xlim=(0, 1), ylabel="class (test boxes)")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.04), ncols=2, frameon=False)


def _residuals(axes: Axes, points: Sequence[tuple[float, float]]) -> None:
    axes.plot(*zip(*points, strict=True), ".", alpha=0.4)
    axes.axhline(0, color="grey")
    axes.set(xlabel="predicted", ylabel="true minus predicted")


@functools.cache
def _fonts() -> list[str]:
    installed = sorted({font.name for font in font_manager.fontManager.ttflist})
    return ["DejaVu Sans", *[name for name in installed if name.startswith(_CHINESE_FONTS)][:1]]


def _font_files() -> list[str]:
    return [font_manager.findfont(font_manager.FontProperties(family=[family])) for family in _fonts()]


def _legible(name: str, stand_in: str) -> str:
    """The name, shortened, or `stand_in` where no installed font can draw it."""
    name = " ".join(name.split())
    longest = _LONGEST_NAME if name.isascii() else _LONGEST_NAME * 2 // 3
    name = name if len(name) <= longest else name[: longest - 1] + "…"
    fonts = [font_manager.get_font(file) for file in _font_files()]
    drawable = all(any(font.get_char_index(ord(character)) for font in fonts) for character in name)
    return name if drawable else stand_in
