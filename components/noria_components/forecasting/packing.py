"""What goes into a forecaster's folder."""

from collections.abc import Sequence

import numpy as np

from noria_components.forecasting.history import History
from noria_components.forecasting.search import Candidate
from noria_components.runtime import Manifest
from noria_components.runtime.cadence import HOUR
from noria_components.runtime.forecasting.panel import Panel, keys_of, positions_of, series_of
from noria_components.runtime.forecasting.settings import (
    HISTORY_FILE,
    SETTINGS_FILE,
    Intervals,
    Layout,
    Member,
    Settings,
)
from noria_components.runtime.manifest import Head
from noria_components.series.ordering import Ordered, came_with_offsets
from noria_components.tables.table import Table
from noria_components.training.made_up import common_categories, made_up_row
from noria_components.training.records import TrainingSpec


def settle(
    table: Table,
    spec: TrainingSpec,
    ordered: Ordered,
    history: History,
    layout: Layout,
    horizon: int,
    members: Sequence[Candidate],
    intervals: Intervals,
    tested_intervals: Intervals,
) -> Settings:
    observed = history.panel.observed
    return Settings(
        layout=layout,
        horizon=horizon,
        series=tuple(ordered.names[number] for number in np.unique(series_of(observed))),
        timezone=spec.options.timezone,
        utc=came_with_offsets(table, str(spec.time)),
        slack_s=int(max(2 * np.abs(ordered.offsets).max(), min(layout.cadence.seconds // 10, HOUR))),
        end=int(positions_of(observed).max()),
        members=tuple(
            Member(
                algorithm=one.learner.name,
                weight=one.weight,
                format=one.learner.format,
                file=f"trial-{one.trial.number}.npz",
                tested=f"trial-{one.trial.number}-tested.npz",
            )
            for one in members
        ),
        intervals=intervals,
        tested_intervals=tested_intervals,
    )


def member_files(
    settings: Settings, history: History, final: Sequence[Candidate], tested: Sequence[Candidate]
) -> dict[str, bytes]:
    files = {
        SETTINGS_FILE: settings.model_dump_json(indent=2).encode(),
        HISTORY_FILE: _ends(history.panel, settings.layout).save(),
    }
    for member, latest, earlier in zip(settings.members, final, tested, strict=True):
        files |= {member.file: latest.content, member.tested: earlier.content}
    return files


def describe(table: Table, spec: TrainingSpec, settings: Settings) -> Manifest:
    time, target, layout = str(spec.time), spec.needed_target, settings.layout
    columns = {column.name: column for column in table.columns}
    known = [columns[one.column] for one in layout.known]
    series = [columns[spec.series]] if spec.series else []
    inputs = (columns[time], *series, *known, columns[target])
    example = dict.fromkeys(column.name for column in inputs) | made_up_row(
        table.frame, known, spec.sensitive
    )
    if spec.series:
        example[spec.series] = settings.series[0]
    has_trees = any(member.format == "trees" for member in settings.members)
    return Manifest(
        kind=spec.kind,
        target=target,
        inputs=inputs,
        na=spec.na,
        example=example,
        choices=common_categories(table.frame, [*series, *known], spec.sensitive),
        head=Head(
            predictor="forecasting",
            fields=("value", "lower", "upper", "forecast"),
            requirements=(*(["lightgbm"] if has_trees else []), *(["tzdata"] if settings.timezone else [])),
            together=True,
            optional=(time, target),
            time=time,
            series=spec.series,
            coverage=spec.options.coverage,
        ),
        files={},
    )


def _ends(panel: Panel, layout: Layout) -> Panel:
    """What a forecast from each series' end reads. Series without a value are left out."""
    lasts = panel.lasts
    numbers = np.minimum(np.searchsorted(series_of(lasts), series_of(panel.keys)), len(lasts) - 1)
    steps = panel.keys - lasts[numbers]
    kept = (steps > -layout.back - (layout.replays + 1) * layout.ahead) & (steps <= layout.ahead)
    return Panel(keys_of(numbers, positions_of(panel.keys))[kept], panel.values[kept], panel.known[kept])
