"""An LSTM over stretches of the window. It learns in torch, and its weights are saved for NumPy."""

from collections.abc import Sequence

import numpy as np
import torch
from optuna import Trial

from noria_components.algorithms.adamw import AdamW
from noria_components.forecasting.learner import Effort
from noria_components.forecasting.origins import Lessons
from noria_components.runtime.arrays import save_arrays
from noria_components.runtime.forecasting.features import patches
from noria_components.runtime.forecasting.settings import Format, Layout
from noria_components.training.hardware import has_gpu
from noria_components.training.records import Params

_BATCH = 128
_WIDEST = 288
_MOST_STRETCHES = 28
_MOST_EPOCHS = 200


class Lstm:
    name = "lstm"
    format: Format = "lstm"
    most_trials = 20

    def starts(self, layout: Layout) -> Sequence[Params]:
        return [{"stretches": 14, "hidden": 48, "learning_rate": 0.01, "updates": 600, "decay": 0.1}]

    def suggest(self, trial: Trial, layout: Layout) -> Params:
        return {
            "stretches": trial.suggest_int("stretches", 2, _MOST_STRETCHES, log=True),
            "hidden": trial.suggest_int("hidden", 12, 128, log=True),
            "learning_rate": trial.suggest_float("learning_rate", 0.002, 0.02, log=True),
            "updates": trial.suggest_int("updates", 200, 3000, log=True),
            "decay": trial.suggest_float("decay", 0.01, 2.0, log=True),
        }

    def fit(self, params: Params, lessons: Lessons, effort: Effort) -> bytes:
        torch.set_num_threads(effort.threads)
        torch.manual_seed(effort.seed)
        windows, layout, device = lessons.windows, lessons.windows.layout, "cuda" if has_gpu() else "cpu"
        width = min(layout.season if layout.seasons else 1 + layout.back // _MOST_STRETCHES, _WIDEST)
        shape, hidden = (width, min(int(params["stretches"]), layout.back // width)), int(params["hidden"])
        changes = lessons.targets() - windows.view().past[:, -1:]
        inputs, known, targets, given = (
            torch.as_tensor(np.ascontiguousarray(one), dtype=torch.float32, device=device)
            for one in (
                patches(windows, *shape),
                windows.known[:, layout.back :],
                np.nan_to_num(changes),
                ~np.isnan(changes),
            )
        )
        cell = torch.nn.LSTM(inputs.shape[2], hidden, batch_first=True, device=device)
        head = torch.nn.Linear(hidden + inputs.shape[2], layout.ahead, device=device)
        effects = torch.zeros(layout.channels, device=device, requires_grad=True)
        weights = [*cell.parameters(), *head.parameters(), effects]
        optimiser = AdamW(weights, float(params["learning_rate"]), float(params["decay"]))
        updates = min(int(params["updates"]), _MOST_EPOCHS * (1 + len(inputs) // _BATCH))
        for done in range(updates):
            batch = torch.randint(len(inputs), (min(_BATCH, len(inputs)),), device=device)
            read = inputs[batch]
            answers = head(torch.cat((cell(read)[0][:, -1], read[:, -1]), dim=1)) + known[batch] @ effects
            optimiser.step(((answers - targets[batch]).abs() * given[batch]).mean(), 1 - done / updates)
            if effort.time_is_up():
                break
        entering, recurrent, bias, more_bias, output, offset, effect = (
            one.detach().cpu().numpy() for one in weights
        )
        return save_arrays(
            patches=shape,
            input=entering.T,
            recurrent=recurrent.T,
            bias=bias + more_bias,
            output=output.T,
            offset=offset,
            effects=effect,
        )
