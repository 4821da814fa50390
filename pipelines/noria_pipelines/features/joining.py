"""Gives a training's table the columns of its feature sets, each as of the row's own time."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from noria_components.features.lookup import Completer
from noria_components.features.records import Features, Lookup
from noria_components.runtime import Manifest
from noria_components.tables import limits
from noria_components.tables.schema import Column, ColumnType, Goal, Problem
from noria_components.tables.table import Table
from noria_components.tables.wording import listed, note, quoted, require_columns, warning
from noria_components.training.evaluation import row_batches
from noria_core.context import Context
from noria_core.database.tables import FeatureJoin, FeatureSet, Training
from noria_core.errors import Refusal
from noria_pipelines.features import joins, storing
from noria_pipelines.features.lookup import names_of
from noria_pipelines.features.records import KINDS


def features_for(context: Context, training: Training, table: Table) -> Features | None:
    """How the training's own table finds its features. Refuses one that cannot."""
    if not (found := joins.resolve(context, training.request.get("features", ()))):
        return None
    sets, goal = [one for one, _ in found], Goal.model_validate(training.goal)
    if goal.kind not in KINDS:
        raise Refusal(f"Feature sets are for {' and '.join(KINDS)}, and not for {goal.kind}.")
    _require_apart(table, sets)
    time = _time(table, goal)
    zones = {"UTC"} if time.utc else {one.timezone for one in sets}
    if len(zones) > 1:
        raise Refusal(
            f"The feature sets keep different clocks: {listed(sorted(zones))}. "
            f"Give the times in {quoted(time.name)} an offset."
        )
    lookups, times = tuple(_lookup(table, goal, one) for one in sets), table.frame[time.name].dropna()
    return Features(time=time, timezone=zones.pop(), sets=lookups, daily=times.equals(times.dt.normalize()))


def joined(context: Context, training: Training, table: Table) -> tuple[Table, Features | None]:
    if (features := features_for(context, training, table)) is None:
        return table, None
    settled = {one.feature_set.code: one for one in joins.settle(context, training)}
    for lookup in features.sets:
        table = _join(context, table, features, lookup, settled[lookup.name])
    return table, features


def completed(context: Context, manifest: Manifest, frame: pd.DataFrame) -> pd.DataFrame:
    """With the features that this model needs and the frame lacks, as a call would get them."""
    features = manifest.features
    lacking = [name for name in manifest.optional if name not in frame] if features else []
    if not (features and lacking):
        return frame
    complete = Completer(manifest, features, context.settings.paths.features(context.workspace))
    given = frame[[one.name for one in manifest.inputs if one.name in frame]]
    rows = [[row[name] for name in lacking] for batch in row_batches(given) for row in complete(batch)]
    return pd.concat([frame, pd.DataFrame(rows, columns=lacking, index=frame.index)], axis="columns")


def _join(context: Context, table: Table, features: Features, lookup: Lookup, join: FeatureJoin) -> Table:
    from noria_components.features.joining import Timeline, as_of

    rows = Timeline(table.frame, lookup.key.name, features.time.name, features.timezone)
    history = storing.timeline(context, join.feature_set, join.version)
    found = as_of(rows, history, lookup.columns, lookup.max_age_us)
    columns = (
        Column(**one, missing=int(found[one["name"]].isna().sum())) for one in join.feature_set.columns
    )
    return replace(
        table,
        frame=pd.concat([table.frame, found], axis="columns"),
        columns=(*table.columns, *columns),
        problems=(*table.problems, _coverage(found, join)),
    )


def _coverage(found: pd.DataFrame, join: FeatureJoin) -> Problem:
    matched, feature_set = int(found.notna().any(axis="columns").sum()), join.feature_set
    subject = f'Version {join.version.number} of the feature set "{feature_set.code}"'
    if not matched:
        raise Refusal(
            f"{subject} has no values for any row at its time. Check that {quoted(feature_set.key)} is "
            "spelt alike in both, and that the set begins before the rows do."
        )
    tell = note if 2 * matched > len(found) else warning
    return tell(f"{subject} has values for {matched:,} of {len(found):,} rows.")


def _time(table: Table, goal: Goal) -> Column:
    dates = [one for one in table.columns if one.type is ColumnType.DATETIME]
    named = [one for one in dates if one.name == goal.time] or dates
    if len(named) != 1:
        raise Refusal(
            f"Features are joined as of each row's time, and {table.name} has {len(dates)} columns of dates. "
            "Name the one with --time."
        )
    return named[0]


def _lookup(table: Table, goal: Goal, feature_set: FeatureSet) -> Lookup:
    columns = {one.name: one for one in table.columns if one.name != goal.target}
    fix = f'The feature set "{feature_set.code}" is joined by that key.'
    require_columns(table.name, list(columns), [feature_set.key], fix)
    key = columns[feature_set.key]
    return Lookup(
        name=feature_set.code,
        # Among a model's inputs, an id stands for a file.
        key=key.model_copy(update={"type": ColumnType.CATEGORY}) if key.type is ColumnType.ID else key,
        columns=names_of(feature_set),
        max_age_hours=feature_set.max_age_hours,
    )


def _require_apart(table: Table, sets: Sequence[FeatureSet]) -> None:
    owners = dict.fromkeys(table.frame.columns, table.name)
    for one in sets:
        for name in names_of(one):
            if name in owners:
                raise Refusal(
                    f'{owners[name]} and the feature set "{one.code}" both have {quoted(name)}. '
                    "Rename one, or define a set without it."
                )
            owners[name] = f'The feature set "{one.code}"'
    limits.require_shape(table.name, len(table.frame), len(owners))
