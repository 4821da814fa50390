"""Answers the rows of a call together, from the history that the model holds and the one that they bring."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from noria_components.runtime.answers import Answer
from noria_components.runtime.cadence import Integers, spell_time
from noria_components.runtime.forecasting.blend import Blend
from noria_components.runtime.forecasting.call import Call, CallReader
from noria_components.runtime.forecasting.panel import Panel, keys_of, positions_of, series_of
from noria_components.runtime.forecasting.settings import HISTORY_FILE, SETTINGS_FILE, Settings
from noria_components.runtime.manifest import Manifest
from noria_components.runtime.rows import Rows
from noria_components.runtime.values import InputError

# Beyond the steps of any calendar.
_NEVER = 1 << 38
_FIELDS = ("value", "lower", "upper")
# A call's work and its answer grow with this: the steps that are forecast from all of its origins.
_MOST_STEPS = 250_000


class Predictor:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        self.settings = Settings.model_validate_json(files[SETTINGS_FILE])
        self.blend = Blend.open(self.settings, files)
        self._history = Panel.load(files[HISTORY_FILE])
        self._reader = CallReader(manifest, self.settings)
        self._how = f'as rows with "{manifest.target}" filled in'

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        novel: Counter[str] = Counter()
        call = self._reader.read(rows, novel)
        answers: list[Answer] = [dict.fromkeys(_FIELDS, value) for value in call.values.tolist()]
        if len(asked := np.flatnonzero(np.isnan(call.values))):
            panel = self._panel(call)
            origins = self._origins(call, panel, asked)
            # A row without a time has a forecast of its own, since its known inputs hold for all of it.
            owners = np.where(call.timed[asked], -1, asked)
            jobs, places = np.unique(np.column_stack((origins, owners)), axis=0, return_inverse=True)
            if len(jobs) > (most := _MOST_STEPS // self.settings.layout.ahead):
                raise InputError(f"This model makes up to {most:,} forecasts at once. Use several calls.")
            assumed = np.where(jobs[:, 1:] < 0, np.nan, call.known[jobs[:, 1]])
            bounds = self.blend.forecast(panel, jobs[:, 0], self.settings.intervals, assumed)
            found = bounds.transpose(1, 2, 0).tolist()
            for row, origin, place in zip(asked.tolist(), origins, places.ravel().tolist(), strict=True):
                answers[row] = self._answer(call, row, origin, found[place])
        if unseen is not None:
            unseen.update(novel)
        return answers

    def _answer(self, call: Call, row: int, origin: Integers, steps: list[list[float]]) -> Answer:
        if call.timed[row]:
            return dict(zip(_FIELDS, steps[call.keys[row] - origin - 1], strict=True))
        forecast = [
            {"time": time, **dict(zip(_FIELDS, steps[step], strict=True))}
            for step, time in self._reader.clock.following(int(positions_of(origin)))
        ]
        return {**{name: forecast[0][name] for name in _FIELDS}, "forecast": forecast}

    def _panel(self, call: Call) -> Panel:
        """In each series, the call's rows replace the model's values from their first time on."""
        series = np.unique(series_of(call.keys))
        starts, ends = (
            np.searchsorted(self._history.keys, keys_of(series, np.full_like(series, end)))
            for end in (-_NEVER, _NEVER)
        )
        held = self._history.take(
            np.concatenate([np.arange(*span) for span in zip(starts, ends, strict=True)])
        )
        if not call.timed.any():
            return held
        sent = Panel.merged(call.keys[call.timed], call.values[call.timed], call.known[call.timed])
        before = np.searchsorted(sent.keys, held.keys, side="right") - 1
        replaced = (before >= 0) & (series_of(sent.keys[before]) == series_of(held.keys))
        places, found = sent.find(held.keys)
        restated = found[:, None] & ~np.isnan(sent.known[places])
        return Panel.merged(
            np.concatenate((held.keys, sent.keys)),
            np.concatenate((np.where(replaced, np.nan, held.values), sent.values)),
            np.concatenate((np.where(restated, np.nan, held.known), sent.known)),
        )

    def _origins(self, call: Call, panel: Panel, asked: Integers) -> Integers:
        """For each row that is asked for, the key of the last value before it."""
        series, timed = series_of(call.keys[asked]), call.timed[asked]
        keys = np.where(timed, call.keys[asked], keys_of(series, np.full_like(series, _NEVER)))
        observed = np.concatenate(([-1], panel.observed))
        origins = observed[np.searchsorted(observed, keys) - 1]
        if len(bare := asked[series_of(origins) != series]):
            raise InputError(
                f"Row {bare[0] + 1} cannot be forecast: the model holds no earlier value"
                f"{self._of(call, bare[0])}. Send the history too, {self._how}."
            )
        layout = self.settings.layout
        if len(far := np.flatnonzero(timed & (keys - origins > layout.ahead))):
            at, row = far[0], asked[far[0]]
            last = spell_time(layout.cadence.times(positions_of(origins))[at])
            raise InputError(
                f"Row {row + 1} lies {keys[at] - origins[at]:,} steps after the last value"
                f"{self._of(call, row)}, that of {last}, and the model forecasts {self.settings.horizon}. "
                f"Send the values since then, {self._how}, or train with a longer --horizon."
            )
        return origins

    def _of(self, call: Call, row: int) -> str:
        return f" of {call.names[row][:60]!r}" if call.names[row] else ""
