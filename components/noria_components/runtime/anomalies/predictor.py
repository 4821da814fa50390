"""Answers with a score for each row, and with whether it is above the threshold."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC

import numpy as np
from pydantic import Field

from noria_components.runtime.anomalies import series, tables
from noria_components.runtime.anomalies.rarity import SILENT, Curve, Detector, blend
from noria_components.runtime.answers import Answer
from noria_components.runtime.arrays import load_arrays
from noria_components.runtime.cadence import Cadence
from noria_components.runtime.manifest import Manifest, Matrix
from noria_components.runtime.periods import zone_of
from noria_components.runtime.points import CellReader, Space
from noria_components.runtime.rows import Rows
from noria_core.records import Record

ANOMALY, NORMAL = "anomaly", "normal"
SETTINGS_FILE, SHARED_FILE = "detectors.json", "shared.npz"


class Timing(Record):
    """The inputs are the time, the series if the table names them, and then the watched numbers."""

    cadence: Cadence
    timezone: str | None
    alone: Detector = Field(description="For rows that lack context. Its arrays are among the shared ones.")


class Settings(Record):
    detectors: tuple[Detector, ...] = Field(min_length=1)
    curve: Curve
    layout: Space | Timing


def detector_file(number: int) -> str:
    return f"detector-{number}.npz"


class Predictor:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        settings, head = Settings.model_validate_json(files[SETTINGS_FILE]), manifest.head
        if head is None or head.threshold is None:
            raise ValueError("the manifest has no threshold")
        self._threshold, self._named, self._curve = head.threshold, bool(head.series), settings.curve
        self._layout, self._shared = settings.layout, load_arrays(files[SHARED_FILE])
        self._detectors = [
            (one, load_arrays(files[detector_file(number)])) for number, one in enumerate(settings.detectors)
        ]
        self._weights = [one.weight for one in settings.detectors]
        layout = settings.layout
        zone = zone_of(layout.timezone, manifest.inputs[0].utc) if isinstance(layout, Timing) else UTC
        self._reader = CellReader(manifest, zone)

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        cells, layout = self._reader.read(rows, unseen), self._layout
        blended = (
            self._of_table(cells, layout) if isinstance(layout, Space) else self._of_series(cells, layout)
        )
        return [
            {"label": ANOMALY if score > self._threshold else NORMAL, "score": score}
            for score in self._curve(blended).tolist()
        ]

    def _of_table(self, cells: Matrix, space: Space) -> Matrix:
        points = space.points(cells, self._shared["donors"])
        rarities = [one.rarity(tables.measure(one.algorithm, points, own)) for one, own in self._detectors]
        return blend(rarities, self._weights)

    def _of_series(self, cells: Matrix, timing: Timing) -> Matrix:
        moments, values = cells[:, 0], cells[:, 1 + self._named :]
        codes = cells[:, 1] if self._named else np.ones(len(cells))
        placed = np.flatnonzero((codes > 0) & ~np.isnan(moments))
        order = placed[np.lexsort((moments[placed], codes[placed]))]
        positions = timing.cadence.positions(moments[order].round().astype(np.int64))
        left = series.residuals_of(values[order], codes[order].astype(np.int64) - 1, positions, self._shared)

        every, rarities = np.arange(len(order)), []
        for one, own in self._detectors:
            found = series.statistic(one.algorithm, int(own["window"]), int(own["reference"]), left, every)
            rarities.append(one.rarity(series.measure(found, left.series, own)))
        alone = timing.alone.rarity(series.measure(left.values / left.noise, left.series, self._shared))
        lacking = (left.before < series.CONTEXT) | (np.max(rarities, axis=0) == SILENT)
        together = blend(rarities, self._weights)

        blended = timing.alone.rarity(self._beyond_all(values))
        blended[order] = np.where(lacking, np.maximum(alone, together), together)
        return blended

    def _beyond_all(self, values: Matrix) -> Matrix:
        """For a row with no time or of a new series: how far it lies outside every known series."""
        lowest, highest, unit = self._shared["range"]
        beyond = np.fmax(np.abs(values - values.clip(lowest, highest)), 0) / unit
        measures: Matrix = np.log(series.FLOOR + beyond.max(axis=1))
        return measures
