"""The two plots that only a forecaster has."""

import numpy as np
from matplotlib.axes import Axes

from noria_components.training.records import Forecasts


def draw_forecast(axes: Axes, found: Forecasts) -> None:
    steps = np.arange(1 - len(found.truth), 1) + len(found.value)
    ahead = steps[steps > 0]
    axes.fill_between(ahead, found.lower, found.upper, alpha=0.25, label="interval")
    axes.plot(ahead, found.value, ".-", label="forecast")
    axes.plot(steps, np.array(found.truth, dtype=float), ".-", color="black", linewidth=0.8, label="true")
    axes.set(xlabel=f"steps of {found.step} from the origin")
    axes.legend(loc="upper left")


def draw_errors(axes: Axes, found: Forecasts) -> None:
    for errors, label in ((found.errors, "model"), (found.baseline_errors, "seasonal naive")):
        axes.plot(range(1, len(errors) + 1), np.array(errors, dtype=float), ".-", label=label)
    axes.set(xlabel=f"steps of {found.step} ahead", ylabel="mean absolute error", ylim=(0, None))
    axes.legend(loc="lower right")
