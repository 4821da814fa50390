"""Trains a classifier of images or sounds within a time budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from noria_components.algorithms.calibration import calibrate
from noria_components.algorithms.protocol import probabilities_of
from noria_components.classifying import images, sounds
from noria_components.classifying.evaluation import answers_for, mistakes
from noria_components.classifying.frozen import Frozen
from noria_components.classifying.learner import Classifier
from noria_components.classifying.task import Fitted, Task
from noria_components.embeddings.encoders import Encoder
from noria_components.embeddings.media import image_encoder, sound_encoder
from noria_components.kinds.images import LINEAR, RESNET
from noria_components.kinds.sounds import SPECTROGRAM, SPEECH_ENCODER
from noria_components.labels.media_table import FILE
from noria_components.neural.candidates import Candidate, Network, Winner
from noria_components.neural.samples import Sample
from noria_components.neural.search import Search
from noria_components.runtime.images import EXAMPLE_IMAGE
from noria_components.runtime.manifest import ONE_FILE, Calibration, Manifest, Member
from noria_components.runtime.sounds import EXAMPLE_SOUND
from noria_components.tables.schema import AUDIO_CLASSIFICATION, IMAGE_CLASSIFICATION
from noria_components.training.diagnostics import diagnose
from noria_components.training.evaluation import Answers
from noria_components.training.records import TrainingResult, TrainingSpec
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal

_HEAD_FILE = "head.npy"
_EXPORT_S = 6.0
# With less time left, no network would beat the head.
_SHORTEST_S = 30.0
_SCREENING = 0.2


@dataclass(frozen=True)
class Medium:
    frozen: str  # The algorithm that is a head on frozen vectors.
    fallback: str  # The one that learns when there are no pretrained weights at all.
    encoder: Callable[[Sequence[Sample]], Encoder]
    networks: Callable[[Sequence[str], Task, Search, Frozen | None], list[Network]]
    example: str


_MEDIA = {
    IMAGE_CLASSIFICATION: Medium(
        LINEAR, RESNET, lambda some: image_encoder([one.size for one in some]), images.networks, EXAMPLE_IMAGE
    ),
    AUDIO_CLASSIFICATION: Medium(
        SPEECH_ENCODER,
        SPECTROGRAM,
        lambda some: sound_encoder([one.path for one in some]),
        sounds.networks,
        EXAMPLE_SOUND,
    ),
}


def train(
    samples: Sequence[Sample], spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult | None:
    task, medium = Task(samples, spec), _MEDIA[spec.kind]
    search = Search(samples, spec, around, task.judge.metric)
    search.warnings += task.parts.warnings
    around.suspension.working.set()
    frozen = _frozen(medium, task, search, spec)
    candidates = _candidates(medium, task, search, frozen, spec)
    winner = search.run(candidates, _EXPORT_S + (frozen.closing_s if frozen else 0), _SCREENING)
    if search.helping:
        return None
    if winner.plain and frozen:
        fitted = frozen.fitted(winner.params)
        search.warnings += frozen.warnings
    else:
        learner = cast(Classifier, search.restore(winner))
        learner.network.to(search.device)
        fitted = learner.fitted()
    return _finish(fitted, winner, task, search, spec, outputs)


def packed(
    fitted: Fitted, algorithm: str, task: Task, spec: TrainingSpec
) -> tuple[Manifest, dict[str, bytes]]:
    output = calibrate(fitted.scores, fitted.truth)
    held_out = Answers(task.classes, fitted.truth, probabilities_of(output.apply(fitted.scores)))
    member = Member(
        algorithm=algorithm, weight=1, format="linear", file=_HEAD_FILE, output=fitted.head.output
    )
    manifest = Manifest(
        kind=spec.kind,
        target=spec.target,
        # No table model reads an id, so among a model's inputs that type stands for a file.
        inputs=ONE_FILE,
        classes=task.classes,
        example={FILE: _MEDIA[spec.kind].example},
        preprocessing=(fitted.step,),
        members=(member,),
        calibration=Calibration(scale=output.scale, offset=output.offset),
        decision=task.judge.decision(held_out),
        pretrained=fitted.pretrained,
        files={},
    )
    return manifest, {**fitted.files, _HEAD_FILE: fitted.head.content}


def _frozen(medium: Medium, task: Task, search: Search, spec: TrainingSpec) -> Frozen | None:
    named = spec.options.algorithms
    # A network for images needs it too, to find out about flips.
    if named and medium.frozen not in named and spec.kind != IMAGE_CLASSIFICATION:
        return None
    cache = Path(spec.cache) if spec.cache else search.folder / "embeddings"
    try:
        return Frozen(medium.encoder(task.learning), task, search, cache)
    except Refusal as refusal:
        if set(named) == {medium.frozen}:
            raise
        if not named or medium.frozen in named:
            search.warnings.append(f"{medium.frozen} was left out. {refusal}")
        return None


def _candidates(
    medium: Medium, task: Task, search: Search, frozen: Frozen | None, spec: TrainingSpec
) -> list[Candidate]:
    named = spec.options.algorithms
    heads = [frozen.candidate(medium.frozen)] if frozen and (not named or medium.frozen in named) else []
    tuned = [name for name in dict.fromkeys(named) if name != medium.frozen]
    if heads and named and not tuned:
        return [*heads]
    # A network that began before a suspension goes on, however little time is left.
    begun = search.folder / "fine-tuning"
    if heads and not tuned and search.left_s < _SHORTEST_S and not begun.exists():
        search.warnings.append("The budget was too short to fine-tune a network.")
        return [*heads]
    begun.touch()
    networks = medium.networks(tuned, task, search, frozen)
    return [*heads, *networks] or [*medium.networks([medium.fallback], task, search, frozen)]


def _finish(
    fitted: Fitted, winner: Winner, task: Task, search: Search, spec: TrainingSpec, outputs: Path
) -> TrainingResult:
    model = search.save_model(outputs, *packed(fitted, winner.algorithm, task, spec))
    answers, judge = answers_for(model, task.parts.test), task.judge
    test = answers.scores(judge.measure)
    if test.metric != judge.metric:
        search.warnings.append(
            f"{judge.metric} is undefined on the test rows, so {test.metric} takes its place."
        )
    guessed = replace(answers, predicted=np.tile(task.data.shares(), (len(answers.truth), 1)))
    diagnostics = diagnose(answers, {}).model_copy(update={"mistakes": mistakes(answers, task.parts.test)})
    return search.finish(
        outputs, [winner], test=test, baseline=guessed.scores(judge.measure), diagnostics=diagnostics
    )
