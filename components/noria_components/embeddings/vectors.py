"""The vectors of many texts or files: from the cache, or else from the runtime's own embedder."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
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
    before: Callable[[Embedder, Sequence[Item]], None] | None = None,
) -> Vectors:
    """A row for each item. `tick` is called often. If it raises, all work is kept; after a kill, most.

    `before` is shown the items that are not in the cache, even if there are none, and may raise.
    """
    keys = [_key(item) for item in items]
    by_key = dict(zip(keys, items, strict=True))
    stored = VectorCache(cache / _encoder_key(step, files))
    vectors = stored.read(by_key)
    # In order of length, so that texts which can share a batch lie together.
    missing = sorted((key for key in by_key if key not in vectors), key=lambda key: len(str(by_key[key])))
    if missing or before:
        embedder = Embedder(step, files)
        if before:
            before(embedder, [by_key[key] for key in missing])
        for start in range(0, len(missing), _ITEMS_PER_FILE):
            computed: dict[str, Vectors] = {}
            try:
                part = {key: by_key[key] for key in missing[start : start + _ITEMS_PER_FILE]}
                for batch in _batches(embedder, part):
                    computed.update(zip(batch, embedder.run(np.stack(list(batch.values()))), strict=True))
                    tick()
            finally:
                if computed:
                    stored.add(list(computed), np.array(list(computed.values())))
            vectors.update(computed)
    return np.array([vectors[key] for key in keys])


def _key(item: Item) -> str:
    return item.name if isinstance(item, Path) else hashlib.sha256(item.encode()).hexdigest()[:32]


def _encoder_key(step: EmbeddingStep, files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256(step.model_dump_json(exclude={"column"}).encode())
    for name in sorted(files):
        digest.update(files[name])
    return f"{Path(step.encoder).name}-{digest.hexdigest()[:12]}"


def _batches(embedder: Embedder, items: Mapping[str, Item]) -> Iterator[dict[str, np.ndarray]]:
    """Short texts run faster in batches. A file has enough work in it to run alone."""
    waiting: defaultdict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for key, item in items.items():
        try:
            prepared = embedder.prepare(item)
        except ValueError as error:
            raise Refusal(f"The file with the MD5 {key} {error}.") from None
        waiting[prepared.size][key] = prepared
        if len(waiting[prepared.size]) * prepared.size >= _TOKENS_AT_ONCE:
            yield waiting.pop(prepared.size)
    yield from waiting.values()
