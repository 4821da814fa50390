"""Makes the model folder of a blend of trials."""

from collections.abc import Sequence
from pathlib import Path

from noria_components.algorithms.protocol import Weights
from noria_components.features.records import Features
from noria_components.runtime.manifest import EXPLAINED_KINDS, Manifest, Member
from noria_components.tables.schema import Column
from noria_components.training.answering import Answering
from noria_components.training.background import background
from noria_components.training.ensemble import Ensemble
from noria_components.training.examples import Examples
from noria_components.training.made_up import common_categories, made_up_row
from noria_components.training.model_folder import write_folder
from noria_components.training.preprocessing import Prepared
from noria_components.training.records import TrainingSpec

_SUFFIXES = {"trees": "txt", "forest": "npz", "network": "npz", "linear": "npy", "kernel": "npz"}
_RECALL_FILE = "recall.npz"


def write_model(
    folder: Path,
    spec: TrainingSpec,
    examples: Examples,
    inputs: Sequence[Column],
    prepared: Sequence[Prepared],
    ensemble: Ensemble,
    fitted: Sequence[Weights],
    answering: Answering,
) -> None:
    files = {name: content for column in prepared for name, content in column.files.items()}
    members = []
    for candidate, share, weights in zip(ensemble.members, ensemble.weights, fitted, strict=True):
        file = f"trial-{candidate.number}.{_SUFFIXES[weights.format]}"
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
        members=tuple(members),
        calibration=answering.calibration,
        decision=answering.decision,
        interval=answering.interval,
        recall=_RECALL_FILE if answering.repeats else None,
        files={},
    )
    if answering.repeats:
        files[_RECALL_FILE] = answering.repeats.file(examples.train, manifest, files)
    write_folder(folder, _with_features(manifest, spec.features) if spec.features else manifest, files)


def _with_features(manifest: Manifest, features: Features) -> Manifest:
    """The example leaves empty what is looked up, since a value that a caller copied from it would win."""
    inputs = {column.name: column for column in manifest.inputs}
    for column in (*(one.key for one in features.sets), features.time):
        inputs.setdefault(column.name, column)
    example = {name: None if name in features.filled else manifest.example.get(name) for name in inputs}
    return manifest.model_copy(
        update={"features": features, "inputs": tuple(inputs.values()), "example": example}
    )
