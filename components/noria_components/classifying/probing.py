"""What a head on frozen vectors tells about a set of images, before a network is trained on it."""

import numpy as np

from noria_components.algorithms.logistic import Head, fit_head
from noria_components.classifying.frozen import Frozen, only
from noria_components.classifying.task import Task
from noria_components.embeddings.encoders import COLUMNS, LAST
from noria_components.runtime.embedding import Embedder, Vectors
from noria_components.training.records import Params

UNPROBED: Params = {"stages": LAST, "mirror": False, "turns": False}
_LEARNT, _JUDGED = 500, 100
_MOST_LOST = 0.06  # Of the accuracy.
# Left and right may look alike to the encoder. Then it confuses two such classes, flipped or not.
_LEAST_RECALL, _ENOUGH_FILES = 0.6, 4


def probed(frozen: Frozen, task: Task) -> Params:
    """The stages that do best on the validation files, and the flips after which those keep their class."""
    vectors, held = frozen.vectors(_LEARNT), len(task.held_out)
    if len(vectors) == held:
        return UNPROBED
    target, classes = task.data.target[held : len(vectors)], len(task.classes)
    heads = {name: fit_head(only(vectors[held:], name), target, classes) for name in COLUMNS}
    stages = min(heads, key=lambda name: task.loss_of(heads[name].logits(vectors[:held])))
    return {"stages": stages, **_harmless_flips(heads[stages], vectors, frozen, task)}


def _harmless_flips(head: Head, vectors: Vectors, frozen: Frozen, task: Task) -> dict[str, bool]:
    """The head has learnt from images as they are, and must know the flipped ones nearly as well."""
    rows, embedder = task.held_out[:: -(-len(task.held_out) // _JUDGED)], Embedder(frozen.step, frozen.files)
    truth, images = task.data.target[rows], [embedder.prepare(task.learning[row].path) for row in rows]
    upright, counts = (head.logits(vectors[rows]).argmax(axis=1) == truth).mean(), np.bincount(truth)

    def keep_their_class(flipped: list[np.ndarray]) -> bool:
        hits = head.logits(embedder.embed(flipped, 1)).argmax(axis=1) == truth
        recalled = np.bincount(truth, hits) >= _LEAST_RECALL * counts
        return bool(hits.mean() >= upright - _MOST_LOST and recalled[counts >= _ENOUGH_FILES].all())

    mirror = keep_their_class([np.fliplr(one) for one in images])
    turns = mirror and keep_their_class([np.rot90(one, 1 + at % 3) for at, one in enumerate(images)])
    return {"mirror": mirror, "turns": turns}
