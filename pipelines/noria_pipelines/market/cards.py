"""A listing's model card. It is read from what the training left, and holds counts and scores, never rows."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import Field

from noria_components.training import media_records
from noria_components.training.records import Confusion, Diagnostics, Scores, TrainingResult
from noria_components.training.unsupervised_records import ClusterProfile
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Listing, Training
from noria_core.gateway.limits import most_rows
from noria_core.records import Record
from noria_core.states import Made
from noria_pipelines.market.caveats import caveats_of, caveats_of_card, caveats_of_making
from noria_pipelines.market.interfaces import Interface, interface_in, read_manifest
from noria_pipelines.market.listings import builds, get_listing
from noria_pipelines.market.measures import Latency
from noria_pipelines.market.offers import aliases_of, folder_of, offered_version, shares_of
from noria_pipelines.market.usage import served_latency
from noria_pipelines.runs.outputs import outputs_of


class Origin(Record):
    training: int
    created_by: str
    dataset: str
    dataset_version: int


class CardData(Record):
    train_rows: int
    test_rows: int
    unlabelled_rows: int = Field(description="Those that were left out.")


class Metric(Record):
    name: str
    value: float = Field(description="On the test rows.")
    baseline: float | None = Field(description="Of a trivial rule, such as always answering the mean.")


class ClassScore(Record):
    label: str
    rows: int
    precision: float | None
    recall: float | None


class RequestLimits(Record):
    rows: int
    body_mb: int


class CardVersion(Record):
    version: int
    aliases: tuple[str, ...]
    share: float = Field(description="Its percentage of the calls that name no version.")
    trained_at: datetime | None
    scores: Scores | None = Field(description="On its own test rows.")


class ModelCard(Record):
    version: int
    interface: Interface
    made: Made | None
    trained_at: datetime | None
    origin: Origin | None = Field(description="Only for those who build models in its own workspace.")
    data: CardData | None
    encoder: str | None = Field(description="The pretrained network that it builds on.")
    algorithms: dict[str, float] = Field(description="The weight of each in the ensemble.")
    metrics: tuple[Metric, ...]
    class_scores: tuple[ClassScore, ...] = Field(description="Of the commonest classes.")
    box_scores: tuple[media_records.ClassScore, ...] = Field(description="A detector's, by class.")
    importance: dict[str, float] = Field(description="Each input's share, the largest first.")
    clusters: tuple[ClusterProfile, ...] = Field(description="What each label of a clustering stands for.")
    caveats: tuple[str, ...] = Field(description="Where its answers deserve less trust.")
    limits: RequestLimits
    latency: Latency | None = Field(description="Of the live version's recent answers.")
    versions: tuple[CardVersion, ...] = Field(description="The newest first.")


@needs(Permission.CALL)
def card_of(context: Context, name: str, version: int | str | None = None) -> ModelCard:
    listing = get_listing(context, name)
    listed, owners = offered_version(listing, version), replace(context, workspace=listing.workspace)
    manifest, trainings = read_manifest(folder_of(context, listed)), _trainings(owners, listing)
    training = trainings.get(listed.version)
    outputs = outputs_of(owners, training) if training else None
    result, diagnostics = (
        (outputs.result, outputs.diagnostics) if outputs else (None, Diagnostics(importance={}))
    )
    encoders = [step["encoder"] for step in manifest["preprocessing"] if "encoder" in step]
    pretrained = [weights["name"] for weights in manifest.get("pretrained", ())]
    interface = interface_in(manifest, listed.version)
    return ModelCard(
        version=listed.version,
        interface=interface,
        made=training.made if training else None,
        trained_at=_trained_at(training),
        origin=_origin(training) if training and builds(context, listing) else None,
        data=result and CardData(**{field: getattr(result, field) for field in CardData.model_fields}),
        encoder=next(iter(pretrained or encoders), None),
        algorithms=_algorithms(manifest, result),
        metrics=_metrics(_scores(training), result),
        class_scores=_class_scores(diagnostics.confusion, manifest["classes"]),
        box_scores=diagnostics.class_scores,
        importance=diagnostics.importance,
        caveats=tuple(caveats_of_card(interface.capability))
        if interface.capability
        else (*caveats_of(manifest, result, diagnostics), *caveats_of_making(training)),
        clusters=diagnostics.clusters,
        limits=RequestLimits(
            rows=most_rows(
                context.settings.gateway_max_rows,
                bool(encoders or interface.takes),
                interface.fields,
                bool(interface.files),
            ),
            body_mb=context.settings.gateway_max_body_mb,
        ),
        latency=served_latency(context, listing) if listed.version == listing.live_version else None,
        versions=_versions(listing, trainings),
    )


def _trainings(owners: Context, listing: Listing) -> dict[int | None, Training]:
    query = owners.select(Training).filter_by(scene_id=listing.scene_id)
    listed = Training.model_version.in_([one.version for one in listing.versions])
    return {training.model_version: training for training in owners.all(query.where(listed))}


def _trained_at(training: Training | None) -> datetime | None:
    return (training.ended_at or training.created_at) if training else None


def _scores(training: Training | None) -> Scores | None:
    return Scores(**training.scores) if training and training.scores else None


def _origin(training: Training) -> Origin | None:
    if (data := training.labelled or training.ingested) is None:
        return None
    return Origin(
        training=training.id,
        created_by=training.created_by,
        dataset=data.dataset.code,
        dataset_version=data.number,
    )


def _algorithms(manifest: dict[str, Any], result: TrainingResult | None) -> dict[str, float]:
    """A model with a head of its own lists no members."""
    weights: dict[str, float] = {}
    for member in manifest["members"] or map(dict, result.members if result else ()):
        weights[member["algorithm"]] = weights.get(member["algorithm"], 0) + member["weight"]
    return weights


def _metrics(scores: Scores | None, result: TrainingResult | None) -> tuple[Metric, ...]:
    values, baseline = scores.values if scores else {}, result.baseline.values if result else {}
    return tuple(
        Metric(name=name, value=value, baseline=baseline.get(name)) for name, value in values.items()
    )


def _class_scores(confusion: Confusion | None, classes: list[str]) -> tuple[ClassScore, ...]:
    """The matrix's last line may lump the rarer classes together, and is left out then."""
    if confusion is None:
        return ()
    scores = []
    for at, (label, counts) in enumerate(zip(confusion.classes, confusion.counts, strict=True)):
        rows, predicted = sum(counts), sum(row[at] for row in confusion.counts)
        precision, recall = (counts[at] / whole if whole else None for whole in (predicted, rows))
        scores.append(ClassScore(label=label, rows=rows, precision=precision, recall=recall))
    return tuple(score for score in scores if score.label in classes)


def _versions(listing: Listing, trainings: dict[int | None, Training]) -> tuple[CardVersion, ...]:
    aliases, shares = aliases_of(listing), shares_of(listing)
    return tuple(
        CardVersion(
            version=listed.version,
            aliases=tuple(alias for alias, number in aliases.items() if number == listed.version),
            share=shares.get(listed.version, 0),
            trained_at=_trained_at(trainings.get(listed.version)),
            scores=_scores(trainings.get(listed.version)),
        )
        for listed in reversed(listing.versions)
    )
