"""Whether a trial lags so far behind the others that its time is better spent on another."""

from collections.abc import Mapping, Sequence

import optuna

_FEWEST_RIVALS = 2
# Before this, a high learning rate or strong augmentation looks worse than it will end.
_EARLIEST_PERCENT = 40


def is_weak(curve: Mapping[int, float], rivals: Sequence[Mapping[int, float]]) -> bool:
    """Curves are validation losses by percent of the course, so that all algorithms can be compared."""
    pruner = optuna.pruners.MedianPruner(_FEWEST_RIVALS, _EARLIEST_PERCENT, n_min_trials=_FEWEST_RIVALS)
    study = optuna.create_study(pruner=pruner)
    study.add_trials(
        optuna.trial.create_trial(value=min(rival.values()), intermediate_values=dict(rival))
        for rival in rivals
    )
    trial = study.ask()
    for percent, loss in curve.items():
        trial.report(loss, percent)
    return trial.should_prune()
