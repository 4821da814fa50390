"""Searches the detectors, and makes a model of the best."""

from collections.abc import Callable, Sequence
from pathlib import Path

from noria_components.detection.anchored import FasterRcnn, Rfcn, Ssd
from noria_components.detection.entrants import Design, Entrants
from noria_components.detection.evaluation import compare, usual_places
from noria_components.detection.learner import BoxLearner, Material
from noria_components.detection.scoring import balanced_threshold, lossless_threshold
from noria_components.detection.sizing import MOST_CPU_SIDE, MOST_GPU_SIDE, settings_for, wanted_side
from noria_components.detection.truth import classes_of, true_boxes
from noria_components.detection.yolo import Yolo
from noria_components.kinds.objects import DETECTION
from noria_components.neural.pictures import Pictures
from noria_components.neural.samples import Sample
from noria_components.neural.search import Search
from noria_components.neural.splitting import split
from noria_components.neural.weights import Weights
from noria_components.runtime.detection.detector import Detector
from noria_components.runtime.detection.predictor import NETWORK_FILE, SETTINGS_FILE
from noria_components.runtime.images import EXAMPLE_IMAGE, open_image
from noria_components.runtime.manifest import ONE_FILE, Head, Manifest
from noria_components.training.records import TrainingResult, TrainingSpec
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal

DESIGNS: dict[str, Design] = {"yolo": Yolo, "faster-rcnn": FasterRcnn, "ssd": Ssd, "rfcn": Rfcn}
# The backbone, and the canvas's longest side.
_ON_CPU, _ON_GPU = ("resnet18.a1_in1k", MOST_CPU_SIDE), ("resnet50.a1_in1k", MOST_GPU_SIDE)
_ALL_FROM_S = 3600  # On one CPU with less, the time is better spent on the first design alone.
_SCREENING = 0.3
_RESERVE_S = 3.0
_LEAST_VALIDATED, _MOST_VALIDATED, _VALIDATED_A_SECOND = 40, 1000, 0.25


def train(
    samples: Sequence[Sample], spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult | None:
    most = min(max(_LEAST_VALIDATED, int(spec.budget_s * _VALIDATED_A_SECOND)), _MOST_VALIDATED)
    metric, parts = spec.options.metric or DETECTION.metrics[0], split(samples, spec.seed, most=most)
    if not all(any(sample.marks for sample in part) for part in (parts.train, parts.test)):
        raise Refusal("Training and testing each need an image with a box. Label more images.")
    search = Search(samples, spec, around, metric)
    search.warnings += parts.warnings
    on_gpu = search.device.type == "cuda"
    backbone, most_side = _ON_GPU if on_gpu else _ON_CPU
    weights, side = search.weights(backbone), wanted_side(parts.train, most_side)
    # Precision needs a true box. With boxes in one group alone, that group has been kept for training.
    validation = parts.validation if any(sample.marks for sample in parts.validation) else parts.train
    pictures = Pictures(min(settings_for(parts.train, side).canvas))
    material = Material(parts.train, validation, classes_of([*parts.train, *validation]), pictures, metric)

    has_room = on_gpu or spec.budget_s >= _ALL_FROM_S or (around.seat and around.seat.count > 1)
    names = spec.options.algorithms or DETECTION.algorithms[: None if has_room else 1]
    entrants = Entrants(material, weights, side, on_gpu)
    designs = {name: DESIGNS[name] for name in names}
    networks = entrants.networks(designs, search, search.left_s - _RESERVE_S, len(parts.test))
    winner = search.run(networks, _RESERVE_S, _SCREENING)
    if search.helping:
        return None

    learner = search.restore(winner)
    assert isinstance(learner, BoxLearner)
    model = search.save_model(outputs, *pack(learner, weights, spec, search.tick))
    tested, head = compare(model, parts.test, search.tick), model.manifest.head
    assert head
    return search.finish(
        outputs,
        [winner],
        test=tested.scores(metric),
        baseline=usual_places(parts.train, parts.test).scores(metric),
        diagnostics=tested.diagnostics(head.threshold or 0),
    )


def pack(
    learner: BoxLearner, weights: Weights, spec: TrainingSpec, tick: Callable[[], None]
) -> tuple[Manifest, dict[str, bytes]]:
    """The thresholds are chosen on the validation images, with the exported network."""
    material, network = learner.material, learner.exported()
    detect, truths, found = Detector(network, learner.settings), [], []
    for sample in material.validation:
        tick()
        truths.append(true_boxes(sample, material.classes))
        found.append(detect(open_image(sample.path)))
    threshold = spec.options.threshold or lossless_threshold(truths, found, material.metric)
    balanced = max(threshold, balanced_threshold(truths, found))
    manifest = Manifest(
        kind=spec.kind,
        target=spec.target,
        inputs=ONE_FILE,
        classes=material.classes,
        example={"file": EXAMPLE_IMAGE},
        head=Head(predictor="detection", takes="image", fields=("boxes",), threshold=balanced),
        pretrained=weights.credit,
        files={},
    )
    settings = learner.settings.model_copy(update={"threshold": threshold})
    return manifest, {NETWORK_FILE: network, SETTINGS_FILE: settings.model_dump_json().encode()}
