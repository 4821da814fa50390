"""The vectors of many texts or images: from the cache, or else from the runtime's own embedder."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from noria_components.embeddings.cache import VectorCache
from noria_components.runtime.embedding import Embedder, Vectors
from noria_components.runtime.manifest import EmbeddingStep
from noria_core.errors import Refusal

# A text, or the path of a file that is named by its MD5.
Item = str | Path

_ITEMS_PER_FILE = 1024
_TOKENS_AT_ONCE = 1024


def embed(
    items: Sequence[Item],
    step: EmbeddingStep,
    files: Mapping[str, bytes],
    cache: Path,
    tick: Callable[[], None] = lambda: None,
) -> Vectors:
    """A row for each item. `tick` is called often, and a run that is killed keeps most of its work."""
    keys = [_key(item) for item in items]
    by_key = dict(zip(keys, items, strict=True))
    stored = VectorCache(cache / _encoder_key(step, files))
    vectors = stored.read(by_key)
    # In order of length, so that texts which can share a batch lie together.
    if missing := sorted((key for key in by_key if key not in vectors), key=lambda k: len(str(by_key[k]))):
        embedder = Embedder(step, files)
        for start in range(0, len(missing), _ITEMS_PER_FILE):
            part = missing[start : start + _ITEMS_PER_FILE]
            computed = _compute(embedder, [by_key[key] for key in part], tick)
            stored.add(part, computed)
            vectors.update(zip(part, computed, strict=True))
    return np.array([vectors[key] for key in keys])


def _key(item: Item) -> str:
    return item.name if isinstance(item, Path) else hashlib.sha256(item.encode()).hexdigest()[:32]


def _encoder_key(step: EmbeddingStep, files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256(step.model_dump_json(exclude={"column"}).encode())
    for name in sorted(files):
        digest.update(files[name])
    return f"{Path(step.encoder).name}-{digest.hexdigest()[:12]}"


def _compute(embedder: Embedder, items: Sequence[Item], tick: Callable[[], None]) -> Vectors:
    """Short texts run faster in batches. An image has enough work in it to run alone."""
    vectors: dict[int, Vectors] = {}
    waiting: defaultdict[int, dict[int, np.ndarray]] = defaultdict(dict)

    def run(batch: dict[int, np.ndarray]) -> None:
        vectors.update(zip(batch, embedder.run(np.stack(list(batch.values()))), strict=True))
        tick()

    for row, item in enumerate(items):
        try:
            prepared = embedder.prepare(item)
        except ValueError as error:
            raise Refusal(f"The file with the MD5 {_key(item)} {error}.") from None
        waiting[prepared.size][row] = prepared
        if len(waiting[prepared.size]) * prepared.size >= _TOKENS_AT_ONCE:
            run(waiting.pop(prepared.size))
    for batch in waiting.values():
        run(batch)
    return np.array([vectors[row] for row in range(len(items))])
