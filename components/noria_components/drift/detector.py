"""Judges windows of a version's traffic against rows of its data."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

from noria_components.drift.clocks import is_clock
from noria_components.drift.distances import Values, bars, compare
from noria_components.drift.records import LEAST_DISTANCE, Aspect, Findings, Shift, risk_of
from noria_components.drift.sampling import Sample
from noria_components.drift.signals import Reader, Signals
from noria_components.runtime import load_model
from noria_components.runtime.answers import Answer
from noria_components.runtime.arrays import load_arrays, save_arrays
from noria_components.runtime.manifest import Manifest
from noria_components.runtime.rows import Rows
from noria_components.tables.schema import ColumnType
from noria_core.model_folders import MANIFEST_FILE

_LEAST_HELD = 10
_WITH_BARS = 8


class Detector:
    def __init__(self, folder: Path, sample: Sample, saved: bytes | None = None) -> None:
        """With what an earlier one has `saved`, the held rows are neither embedded nor scored again."""
        self._manifest = Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())
        self._reader = Reader(self._manifest, folder, sample.levels)
        self._plain = self._reader.plain(self._reader.cells(sample.known))
        self._called = self._reader.plain(self._reader.cells(sample.called)) if sample.called else {}
        self._learned, self._learned_called = (
            _restored(saved)
            if saved
            else [self._learn(folder, one) for one in (sample.held, sample.called_held)]
        )

    def saved(self) -> bytes:
        both = (self._learned, self._learned_called)
        arrays = {
            f"signal{part}_{at}": values
            for part, one in enumerate(both)
            for at, values in enumerate(one.values())
        }
        return save_arrays(keys=json.dumps([list(one) for one in both]), **arrays)

    def judge(
        self,
        rows: Rows,
        answers: Sequence[Answer],
        number: int = 1,
        ignore: Collection[str] = (),
        contract: str | None = None,
    ) -> Findings:
        """The version's window with this number. Its signals share its risk of a false alarm equally."""
        cells, usual = self._reader.cells(rows), self._plain | self._learned
        now = self._reader.plain(cells) | self._reader.learned(rows, answers)
        unseen = {name: int(one.sum()) for (name, aspect), one in now.items() if aspect is Aspect.UNSEEN}
        clocks = {name for name, aspect in now if aspect is Aspect.VALUES and _moves(usual, now, name)}
        for name in clocks:
            usual[name, Aspect.GAPS] = _gaps(usual[name, Aspect.VALUES])
            now[name, Aspect.GAPS] = _gaps(now.pop((name, Aspect.VALUES)))
        keys = [
            (name, aspect)
            for name, aspect in now
            if (name, aspect) in usual and (aspect is Aspect.OUTPUT or name not in ignore)
            if aspect is not Aspect.UNSEEN or name not in clocks
        ]
        found = Findings(
            shifts=_shifts(usual, self._called | self._learned_called, now, keys, risk_of(number)),
            unseen={name: count for name, count in unseen.items() if count},
        )
        if not (contract and (watched := {name: cells[name] for name in cells if name not in ignore})):
            return found
        # Great Expectations takes seconds to import, and models for files have no contract.
        from noria_components.drift.contract import violations

        types = self._reader.types
        moving = clocks.union(name for name in types if types[name] is ColumnType.DATETIME)
        return found.model_copy(update={"violations": violations(contract, watched, types, moving)})

    def _learn(self, folder: Path, held: Rows) -> Signals:
        if len(held) < _LEAST_HELD:
            return {}
        # Where an answer depends on the rest of its call, no row of the dataset has one of its own.
        return self._reader.learned(held, [] if self._manifest.together else load_model(folder).predict(held))


def _shifts(
    usual: Signals, called: Signals, now: Signals, keys: list[tuple[str, Aspect]], risk: float
) -> tuple[Shift, ...]:
    """A dataset only grows, so it never comes to look like the traffic. Its logged rows do."""

    def is_far(distance: float, p: float) -> bool:
        return distance >= LEAST_DISTANCE and p < risk / len(keys)

    shifts = []
    for key in keys:
        if key[1] is Aspect.UNSEEN and now[key].mean() <= usual[key].mean():
            continue
        distance, p = compare(usual[key], now[key])
        drifted = is_far(distance, p) and (key not in called or is_far(*compare(called[key], now[key])))
        shifts.append(Shift(name=key[0], aspect=key[1], distance=round(distance, 4), p=p, drifted=drifted))
    shifts.sort(key=lambda shift: (not shift.drifted, -shift.distance))
    for at, shift in enumerate(shifts[:_WITH_BARS]):
        if (key := (shift.name, shift.aspect))[1] not in (Aspect.GAPS, Aspect.UNSEEN):
            shifts[at] = shift.model_copy(update={"bars": bars(usual[key], now[key])})
    return tuple(shifts)


def _moves(usual: Signals, now: Signals, name: str) -> bool:
    return is_clock(usual[name, Aspect.VALUES], now[name, Aspect.VALUES])


def _gaps(values: Values) -> Values:
    is_gap: Values = values == "" if values.dtype.kind == "U" else values != values
    return is_gap.astype(float)


def _restored(saved: bytes) -> list[Signals]:
    arrays = load_arrays(saved)
    return [
        {(name, Aspect(aspect)): arrays[f"signal{part}_{at}"] for at, (name, aspect) in enumerate(keys)}
        for part, keys in enumerate(json.loads(arrays["keys"].item()))
    ]
