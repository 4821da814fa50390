"""Optuna's own plots, from the trials of a finished training. They take seconds, so no budget pays them."""

import logging
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import matplotlib
import optuna
from matplotlib import pyplot
from optuna import distributions
from optuna.visualization import matplotlib as plots

from noria_components.training.measure import signed
from noria_components.training.records import TrialState, TrialSummary

_MOST_ALGORITHMS, _MOST_SLICES = 2, 4
_FEWEST_TRIALS = 5
_LOGARITHMIC_SPAN = 30

log = logging.getLogger(__name__)


def draw_optuna_plots(folder: Path, trials: Sequence[TrialSummary], metric: str) -> None:
    """The history. For the best algorithms with enough trials, also importances and slices of settings."""
    complete = [trial for trial in trials if trial.state is TrialState.COMPLETE]
    if not complete:
        return
    folder.mkdir(exist_ok=True)
    matplotlib.use("agg")
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    name = f"validation {metric}"
    # Optuna sets a style for the whole process, and warns that its plots are experimental.
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        every = _study([trial.model_copy(update={"params": {}}) for trial in complete], metric)
        _save(folder / "history.png", partial(plots.plot_optimization_history, every, target_name=name))
        for algorithm, own in _leading(complete):
            study = _study(own, metric)
            settings = list(optuna.importance.get_param_importances(study))[:_MOST_SLICES]
            importances = partial(plots.plot_param_importances, study, target_name=name)
            _save(folder / f"{algorithm}_importances.png", importances)
            _save(
                folder / f"{algorithm}_slices.png",
                partial(plots.plot_slice, study, settings, target_name=name),
            )


def _leading(trials: Sequence[TrialSummary]) -> list[tuple[str, list[TrialSummary]]]:
    names = dict.fromkeys(trial.algorithm for trial in sorted(trials, key=lambda trial: trial.score or 0))
    own = {name: [trial for trial in trials if trial.algorithm == name and trial.params] for name in names}
    return [entry for entry in own.items() if len(entry[1]) >= _FEWEST_TRIALS][:_MOST_ALGORITHMS]


def _study(trials: Sequence[TrialSummary], metric: str) -> optuna.Study:
    """The search's own studies stay in its shards' checkpoints, so each range is that of the values tried."""
    names = dict.fromkeys(name for trial in trials for name in trial.params)
    ranges = {name: _range([one.params[name] for one in trials if name in one.params]) for name in names}
    study = optuna.create_study(direction="minimize" if signed(metric, 1) > 0 else "maximize")
    study.add_trials(
        optuna.trial.create_trial(
            value=signed(metric, trial.score or 0),
            params=dict(trial.params),
            distributions={name: ranges[name] for name in trial.params},
        )
        for trial in trials
    )
    return study


def _range(values: list[bool | int | float | str]) -> distributions.BaseDistribution:
    numbers = [value for value in values if not isinstance(value, bool | str)]
    if len(numbers) < len(values):
        return distributions.CategoricalDistribution(list(dict.fromkeys(values)))
    low, high = min(numbers), max(numbers)
    return distributions.FloatDistribution(low, high, log=low > 0 and high > _LOGARITHMIC_SPAN * low)


def _save(file: Path, draw: Callable[[], object]) -> None:
    try:
        draw()
        pyplot.savefig(file, bbox_inches="tight", pil_kwargs={"compress_level": 1})
    except (ValueError, ArithmeticError):
        # Such as an axis that the scores overflow. The model is worth more than its picture.
        log.warning("%s could not be drawn.", file.name, exc_info=True)
    finally:
        pyplot.close("all")
