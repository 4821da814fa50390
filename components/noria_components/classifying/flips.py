"""Whether an image keeps its class in a mirror, and when it is turned. The validation files decide."""

import numpy as np

from noria_components.algorithms.logistic import fit_head
from noria_components.classifying.frozen import Frozen
from noria_components.classifying.task import Task
from noria_components.runtime.embedding import Embedder

NO_FLIPS = {"mirror": False, "turns": False}
_LEARNT, _JUDGED = 500, 100
_MOST_LOST = 0.06  # Of the accuracy.
# Left and right may look alike to the encoder. Then it confuses two such classes, flipped or not.
_LEAST_RECALL, _ENOUGH_FILES = 0.6, 4


def harmless_flips(frozen: Frozen, task: Task) -> dict[str, bool]:
    """A head learns from images as they are, and must then know the flipped ones nearly as well."""
    vectors, held = frozen.vectors(_LEARNT), len(task.held_out)
    if len(vectors) == held:
        return NO_FLIPS
    head = fit_head(vectors[held:], task.data.target[held : len(vectors)], len(task.classes))
    rows, embedder = task.held_out[:: -(-held // _JUDGED)], Embedder(frozen.step, frozen.files)
    truth, images = task.data.target[rows], [embedder.prepare(task.learning[row].path) for row in rows]
    upright, counts = (head.logits(vectors[rows]).argmax(axis=1) == truth).mean(), np.bincount(truth)

    def keep_their_class(flipped: list[np.ndarray]) -> bool:
        hits = head.logits(embedder.embed(flipped, 1)).argmax(axis=1) == truth
        recalled = np.bincount(truth, hits) >= _LEAST_RECALL * counts
        return bool(hits.mean() >= upright - _MOST_LOST and recalled[counts >= _ENOUGH_FILES].all())

    mirror = keep_their_class([np.fliplr(one) for one in images])
    turns = mirror and keep_their_class([np.rot90(one, 1 + at % 3) for at, one in enumerate(images)])
    return {"mirror": mirror, "turns": turns}
