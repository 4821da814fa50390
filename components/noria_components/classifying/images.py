"""The networks that are fine-tuned on images, and the sizes and settings that each starts with."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from optuna.trial import BaseTrial, FixedTrial
from PIL import Image
from torch import nn

from noria_components.classifying.frozen import Frozen
from noria_components.classifying.learner import Classifier, Inputs, course_for
from noria_components.classifying.probing import UNPROBED, probed
from noria_components.classifying.task import Task
from noria_components.embeddings.encoders import STAGES, ImageEncoder
from noria_components.embeddings.media import typical_side
from noria_components.embeddings.networks import Pixels, Stages
from noria_components.kinds.images import RESNET
from noria_components.labels.media_table import FILE
from noria_components.neural.augmentation import Augmentation
from noria_components.neural.candidates import Network
from noria_components.neural.pictures import Pictures
from noria_components.neural.search import Search
from noria_components.neural.weights import Weights, find_weights, timm_settings
from noria_components.runtime.images import squeezed
from noria_components.training.records import Params

_AUGMENTATION = Augmentation(
    zoom=1.0,
    stretch=0.4,
    colour=0.4,
    inside=True,
    mirror=True,
    turns=True,
    resampling=Image.Resampling.BICUBIC,
)
_STRENGTH = 0.3
_CONVOLUTION_RATE, _ATTENTION_RATE = 1e-3, 3e-5
_WANTED_EPOCHS = 25
_TIMED_SIDE = 112
_LONG_S = 1800


@dataclass(frozen=True)
class Architecture:
    name: str  # In timm.
    sides: tuple[int, ...]
    rate: float = _CONVOLUTION_RATE
    cpu_side: int = 224  # Beyond it, a batch may outgrow the memory of a job.
    is_vit: bool = False
    has_stages: bool = False  # Whether it may end at the middle stages, as the frozen encoder may.


ARCHITECTURES = {
    RESNET: Architecture("resnet18.a1_in1k", (64, 96, 128, 160, 224), has_stages=True),
    "vit": Architecture(
        "vit_small_patch14_dinov2.lvd142m", (56, 84, 112, 168, 224), _ATTENTION_RATE, is_vit=True
    ),
    "densenet": Architecture("densenet121.ra_in1k", (64, 96, 128, 160, 224), cpu_side=128),
    "inception": Architecture("inception_v3.tv_in1k", (107, 139, 203, 299)),
    "pnasnet": Architecture("pnasnet5large.tf_in1k", (67, 131, 227, 331), cpu_side=67),
}


def networks(names: Sequence[str], task: Task, search: Search, frozen: Frozen | None) -> list[Network]:
    """Without names, those that have pretrained weights. Only a GPU or a long budget tries them all."""
    chosen = {name: (one := _architecture(name), search.weights(one.name)) for name in names}
    if not names:
        is_ample = search.device.type == "cuda" or search.clock.budget_s >= _LONG_S
        for name in ARCHITECTURES if is_ample else [RESNET]:
            if (weights := find_weights(ARCHITECTURES[name].name, search.clock.stopped)).pretrained:
                chosen[name] = ARCHITECTURES[name], weights
            else:
                search.warnings.append(f"{name} was left out, as its pretrained weights could not be had.")
    found = probed(frozen, task) if frozen and chosen else UNPROBED
    return [_network(name, *pair, task, search, found) for name, pair in chosen.items()]


def classifier(architecture: Architecture, weights: Weights, task: Task, trial: BaseTrial) -> Classifier:
    side = int(trial.suggest_categorical("side", architecture.sides))
    usual = _usual_rate(architecture, weights)
    rate = trial.suggest_float("learning_rate", usual / 10, usual * 4, log=True)
    augmentation, pictures = _AUGMENTATION.suggested(trial, search_flips=True), _pictures(task, side)
    inputs = Inputs(
        ImageEncoder(architecture.name, side).step(FILE),
        lambda path, rng: _varied(pictures[path], augmentation, side, rng),
        lambda path: squeezed(pictures[path], side)[None],
    )
    encoder = Pixels(_body(architecture, weights, side, trial), weights.mean, weights.std)
    return Classifier(task, encoder, inputs, rate, weights.credit)


def _body(architecture: Architecture, weights: Weights, side: int, trial: BaseTrial) -> nn.Module:
    if architecture.is_vit:
        # DINOv2 damps its layers at first, so from random weights they would pass on nothing for long.
        undamped = {} if weights.pretrained else {"init_values": 1.0}
        return weights.build(num_classes=0, img_size=side, **undamped)
    if not architecture.has_stages:
        return weights.build(num_classes=0)
    stages = trial.suggest_categorical("stages", tuple(STAGES))
    network = weights.build(features_only=True, out_indices=STAGES[stages])
    width = sum(vars(network)["feature_info"].channels())
    # The features vary little around their mean, and a head would be slow to learn from them as they are.
    scaling = nn.BatchNorm1d(width, eps=1e-6, momentum=0.25)
    scaling.get_buffer("running_var").fill_(1e-4)
    return nn.Sequential(Stages(network), scaling)


def _varied(
    picture: Image.Image, augmentation: Augmentation, side: int, rng: np.random.Generator
) -> NDArray[np.uint8]:
    """Half of the views are whole, as in serving: crops alone would teach coarser textures."""
    if rng.random() < 0.5:
        augmentation = replace(augmentation, zoom=0, stretch=0)
    return augmentation.image(picture, (side, side), rng)


def _network(
    name: str,
    architecture: Architecture,
    weights: Weights,
    task: Task,
    search: Search,
    found: Params,
) -> Network:
    # Pretrained networks see small images best at up to twice their size.
    most = 2 * typical_side([one.size for one in task.learning])
    most = min(most, architecture.cpu_side) if search.device.type == "cpu" else most
    smallest = architecture.sides[0]
    sides = [side for side in architecture.sides if side <= max(smallest, most)]
    make = functools.partial(classifier, replace(architecture, sides=tuple(sides)), weights, task)
    start = {"learning_rate": _usual_rate(architecture, weights), "augmentation": _STRENGTH, **found}
    if len(sides) > 1:
        timed = max(side for side in sides if side <= max(smallest, _TIMED_SIDE))
        pixel_s = search.epoch_seconds(make(FixedTrial(start | {"side": timed}))) / timed**2
        sides = [side for side in sides if _WANTED_EPOCHS * pixel_s * side**2 <= search.left_s]
    return Network(name, make, course_for(task), (start | {"side": max(sides, default=smallest)},))


def _architecture(name: str) -> Architecture:
    """A network of timm may shrink its own input to a half, unless it needs just that size."""
    if name in ARCHITECTURES:
        return ARCHITECTURES[name]
    settings = timm_settings(name)
    own = settings.input_size[-1]
    if settings.fixed_input_size:
        return Architecture(name, (own,), _ATTENTION_RATE)
    least = (settings.min_input_size or (own // 2,))[-1]
    return Architecture(name, (*(side for side in range(128, own, 32) if side >= least), own), 3e-4)


def _usual_rate(architecture: Architecture, weights: Weights) -> float:
    """Random weights have nothing to forget."""
    return architecture.rate if weights.pretrained else max(architecture.rate, _CONVOLUTION_RATE / 2)


@functools.lru_cache(maxsize=1)
def _pictures(task: Task, side: int) -> Pictures:
    """Trials of one size share them. They are a little larger, for the crops."""
    return Pictures(round(1.3 * side))
