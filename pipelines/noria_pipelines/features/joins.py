"""Which version of each feature set a training joins. It is settled once, so every later step agrees."""

from collections.abc import Iterable

from noria_components.tables.wording import quoted
from noria_core.context import Context
from noria_core.database.tables import DatasetVersion, FeatureJoin, FeatureSet, Training
from noria_core.errors import Refusal
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.features import storing
from noria_pipelines.features.lookup import get_set


def joins_of(context: Context, training: Training) -> list[FeatureJoin]:
    return context.all(
        context.select(FeatureJoin).filter_by(training_id=training.id).order_by(FeatureJoin.id)
    )


def pinned(context: Context, training: Training) -> tuple[str, ...]:
    """The `features` of a run that joins the very same values."""
    return tuple(f"{one.feature_set.code}@{one.version.number}" for one in joins_of(context, training))


def unpinned(training: Training) -> tuple[str, ...]:
    """The `features` of a run that joins the same sets as they are now."""
    return tuple(_parsed(one)[0] for one in training.request.get("features", ()))


def resolve(context: Context, references: Iterable[str]) -> list[tuple[FeatureSet, DatasetVersion]]:
    """Each is `NAME`, for the version in use, or `NAME@3`."""
    found: dict[str, tuple[FeatureSet, DatasetVersion]] = {}
    for name, number in map(_parsed, references):
        feature_set = get_set(context, name)
        if feature_set.code in found:
            raise Refusal(f"The feature set {quoted(name)} is named twice. Name it once.")
        version = feature_set.version
        if number is not None:
            version = get_version(context, version.dataset.code, number)
            storing.require_types(context, feature_set, version)
        found[feature_set.code] = feature_set, version
    return list(found.values())


def settle(context: Context, training: Training) -> list[FeatureJoin]:
    references = training.request.get("features", ())
    with context.lock(f"feature-joins.{training.id}"):
        known = {one.feature_set_id for one in joins_of(context, training)}
        if len(known) < len(references):
            for name in unpinned(training):
                storing.refresh(context, get_set(context, name).code)
            for one, version in resolve(context, references):
                if one.id not in known:
                    context.add(
                        FeatureJoin(training_id=training.id, feature_set_id=one.id, version_id=version.id)
                    )
        return joins_of(context, training)


def _parsed(reference: str) -> tuple[str, int | None]:
    name, _, number = reference.rpartition("@")
    return (name, int(number)) if name and number.isdecimal() else (reference, None)
