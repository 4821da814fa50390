"""The networks that are fine-tuned on images, and the sizes and settings that each starts with."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from optuna.trial import BaseTrial, FixedTrial

from noria_components.classifying.flips import NO_FLIPS, harmless_flips
from noria_components.classifying.frozen import Frozen
from noria_components.classifying.learner import Classifier, Inputs, course_for
from noria_components.classifying.task import Task
from noria_components.embeddings.encoders import ImageEncoder
from noria_components.embeddings.media import typical_side
from noria_components.embeddings.networks import Pixels
from noria_components.labels.media_table import FILE
from noria_components.neural.augmentation import Augmentation
from noria_components.neural.candidates import Network
from noria_components.neural.pictures import Pictures
from noria_components.neural.search import Search
from noria_components.neural.weights import Weights, find_weights
from noria_components.runtime.images import squeezed

_AUGMENTATION = Augmentation(zoom=1.0, stretch=0.4, colour=0.4, inside=True, mirror=True, turns=True)
_STRENGTH = 0.5
_CONVOLUTION_RATE, _ATTENTION_RATE = 1e-3, 3e-5
_WANTED_EPOCHS = 15
_TIMED_SIDE = 112
_LONG_S = 1800


@dataclass(frozen=True)
class Architecture:
    name: str  # In timm.
    sides: tuple[int, ...]
    rate: float = _CONVOLUTION_RATE
    is_told_its_side: bool = False


ARCHITECTURES = {
    "resnet": Architecture("resnet18.a1_in1k", (64, 96, 128, 160, 224)),
    "vit": Architecture("vit_small_patch14_dinov2.lvd142m", (56, 84, 112, 168, 224), _ATTENTION_RATE, True),
    "densenet": Architecture("densenet121.ra_in1k", (64, 96, 128, 160, 224)),
    "inception": Architecture("inception_v3.tv_in1k", (107, 139, 203, 299)),
    "pnasnet": Architecture("pnasnet5large.tf_in1k", (67, 131, 227, 331)),
}
_QUICK = ("resnet", "vit")


def networks(names: Sequence[str], task: Task, search: Search, frozen: Frozen | None) -> list[Network]:
    """Without names, those that have pretrained weights. Only a GPU or a long budget tries them all."""
    chosen = {name: (one := _architecture(name), search.weights(one.name)) for name in names}
    if not names:
        is_ample = search.device.type == "cuda" or search.clock.budget_s >= _LONG_S
        for name in ARCHITECTURES if is_ample else _QUICK:
            if (weights := find_weights(ARCHITECTURES[name].name, search.clock.stopped)).pretrained:
                chosen[name] = ARCHITECTURES[name], weights
            else:
                search.warnings.append(f"{name} was left out, as its pretrained weights could not be had.")
    flips = harmless_flips(frozen, task) if frozen and chosen else NO_FLIPS
    return [_network(name, *pair, task, search, flips) for name, pair in chosen.items()]


def classifier(architecture: Architecture, weights: Weights, task: Task, trial: BaseTrial) -> Classifier:
    side = int(trial.suggest_categorical("side", architecture.sides))
    usual = _usual_rate(architecture, weights)
    rate = trial.suggest_float("learning_rate", usual / 10, usual * 4, log=True)
    augmentation, pictures = _AUGMENTATION.suggested(trial, search_flips=True), _pictures(task, side)
    inputs = Inputs(
        ImageEncoder(architecture.name, side).step(FILE),
        lambda path, rng: augmentation.image(pictures[path], (side, side), rng),
        lambda path: squeezed(pictures[path], side)[None],
    )
    network = weights.build(num_classes=0, **({"img_size": side} if architecture.is_told_its_side else {}))
    return Classifier(task, Pixels(network, weights.mean, weights.std), inputs, rate, weights.credit)


def _network(
    name: str,
    architecture: Architecture,
    weights: Weights,
    task: Task,
    search: Search,
    flips: dict[str, bool],
) -> Network:
    make = functools.partial(classifier, architecture, weights, task)
    start = {"learning_rate": _usual_rate(architecture, weights), "augmentation": _STRENGTH, **flips}
    # Pretrained networks see small images best at up to twice their size.
    enough = 2 * typical_side([one.size for one in task.learning])
    smallest, *sides = architecture.sides
    if sides := [side for side in sides if side <= enough]:
        timed = max(side for side in (smallest, *sides) if side <= max(smallest, _TIMED_SIDE))
        pixel_s = search.epoch_seconds(make(FixedTrial(start | {"side": timed}))) / timed**2
        sides = [side for side in sides if _WANTED_EPOCHS * pixel_s * side**2 <= search.left_s]
    return Network(name, make, course_for(task), (start | {"side": max(sides, default=smallest)},))


def _architecture(name: str) -> Architecture:
    """A network of timm may shrink its own input to a half, unless it needs just that size."""
    import timm

    if name in ARCHITECTURES:
        return ARCHITECTURES[name]
    settings = timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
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
