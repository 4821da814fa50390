"""Makes the model folder of a blend of trials."""

from collections.abc import Sequence
from pathlib import Path

from noria_components.algorithms.protocol import Weights
from noria_components.runtime.manifest import EXPLAINED_KINDS, Manifest, Member, RegionalMembers, Routing
from noria_components.training.answering import Answering, fit_answering
from noria_components.training.background import background
from noria_components.training.ensemble import Ensemble
from noria_components.training.examples import Examples
from noria_components.training.judge import Judge
from noria_components.training.made_up import common_categories, made_up_row
from noria_components.training.model_folder import write_folder
from noria_components.training.plan import Plan
from noria_components.training.records import TrainingSpec
from noria_components.training.regions import Region, feature_of

Regional = Sequence[tuple[Region, Ensemble]]

_SUFFIXES = {"trees": "txt", "forest": "npz", "network": "npz", "linear": "npy", "kernel": "npz"}
_RECALL_FILE = "recall.npz"


def write_model(
    folder: Path,
    spec: TrainingSpec,
    examples: Examples,
    plan: Plan,
    judge: Judge,
    general: Ensemble,
    regional: Regional,
) -> Answering:
    """All regions share one calibration, decision and interval, which are learnt from the routed scores."""
    scores = general.scores
    for region, blend in regional:
        scores[region.places] = blend.scores
    answering, inputs = fit_answering(scores, plan, judge, examples, spec), plan.inputs
    prepared, fitted = plan.prepared, general.fitted
    if plan.assemble:
        prepared, fitted = plan.assemble(fitted, general.weights)
    files = {name: content for column in prepared for name, content in column.files.items()}
    manifest = Manifest(
        kind=spec.kind,
        target=spec.target,
        inputs=tuple(inputs),
        classes=examples.classes,
        na=spec.na,
        example=made_up_row(examples.frame, inputs, spec.sensitive),
        choices=common_categories(examples.train, inputs, spec.sensitive),
        background=background(examples.train, inputs, spec.sensitive) if spec.kind in EXPLAINED_KINDS else (),
        preprocessing=tuple(column.step for column in prepared),
        members=_members(general, fitted, "", files),
        routing=_routing(str(spec.options.region), plan, regional, files) if regional else None,
        calibration=answering.calibration,
        decision=answering.decision,
        interval=answering.interval,
        recall=_RECALL_FILE if answering.repeats else None,
        files={},
    )
    if answering.repeats:
        files[_RECALL_FILE] = answering.repeats.file(examples.train, manifest, files)
    write_folder(folder, manifest.looking_up(spec.features) if spec.features else manifest, files)
    return answering


def _members(
    blend: Ensemble, fitted: Sequence[Weights], prefix: str, files: dict[str, bytes]
) -> tuple[Member, ...]:
    """It adds their weights to `files`."""
    members = []
    for candidate, share, weights in zip(blend.members, blend.weights, fitted, strict=True):
        file = f"{prefix}trial-{candidate.number}.{_SUFFIXES[weights.format]}"
        files[file] = weights.content
        members.append(
            Member(
                algorithm=candidate.algorithm,
                weight=share,
                format=weights.format,
                file=file,
                output=weights.output,
            )
        )
    return tuple(members)


def _routing(column: str, plan: Plan, regional: Regional, files: dict[str, bytes]) -> Routing:
    regions = tuple(
        RegionalMembers(
            value=region.value,
            code=region.code,
            members=_members(blend, blend.fitted, f"region-{region.rank}-", files),
        )
        for region, blend in regional
    )
    return Routing(column=column, feature=feature_of(column, plan.prepared), regions=regions)
