"""Runs an encoder. Tokenizers, Pillow and PyAV are imported only by the models that need them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.manifest import EmbeddingStep, SoundEmbeddingStep, TextEmbeddingStep
from noria_components.runtime.sessions import open_session, runs_on_gpu
from noria_components.runtime.values import file_in, read_text

Vectors = NDArray[np.float32]

# Far more than the tokens that an encoder reads. It spares the tokenizer the rest of a huge text.
_CHARACTERS = 8000


class Embedder:
    """`prepare` reads one cell, and `run` takes a stack of prepared cells with one shape."""

    def __init__(
        self,
        step: EmbeddingStep,
        files: Mapping[str, bytes],
        na: frozenset[str] = frozenset(),
        gpu_memory_mb: int = 0,
    ) -> None:
        self._session = open_session(files[step.network], gpu_memory_mb)
        self.on_gpu = runs_on_gpu(self._session)
        self._in_windows = isinstance(step, SoundEmbeddingStep)
        self.prepare: Callable[[object], NDArray[Any]]
        if isinstance(step, TextEmbeddingStep):
            self.prepare = Tokens(files[step.tokenizer], step.tokens, na)
        elif isinstance(step, SoundEmbeddingStep):
            self.prepare = partial(spectrograms, frames=step.frames)
        else:
            self.prepare = partial(pixels, side=step.side)

    def run(self, prepared: NDArray[Any]) -> Vectors:
        inputs = np.concatenate(prepared) if self._in_windows else prepared
        vectors: Vectors = self._session.run(None, {"input": inputs})[0]
        return vectors.reshape(*prepared.shape[:2], -1).mean(axis=1) if self._in_windows else vectors

    def embed(self, prepared: Sequence[NDArray[Any]], at_once: int) -> Vectors:
        """A vector for each cell, in order. Only cells of one shape share a batch, so none is padded."""
        alike: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        for place, cell in enumerate(prepared):
            alike[cell.shape].append(place)
        vectors: dict[int, Vectors] = {}
        for places in alike.values():
            for start in range(0, len(places), at_once):
                batch = places[start : start + at_once]
                vectors.update(zip(batch, self.run(np.stack([prepared[at] for at in batch])), strict=True))
        return np.array([vectors[place] for place in range(len(prepared))])

    def __call__(self, value: object) -> Sequence[float]:
        vector: list[float] = self.run(self.prepare(value)[None])[0].tolist()
        return vector


class Tokens:
    def __init__(self, tokenizer: bytes, most: int, na: frozenset[str]) -> None:
        from tokenizers import Tokenizer

        self._tokenizer, self._na = Tokenizer.from_buffer(tokenizer), na
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(most)

    def __call__(self, value: object) -> NDArray[np.int64]:
        text = (read_text(value, self._na) or "")[:_CHARACTERS].encode(errors="replace").decode()
        return np.array(self._tokenizer.encode(text).ids, dtype=np.int64)


def pixels(value: object, side: int) -> NDArray[np.uint8]:
    from noria_components.runtime.images import open_image, squeezed

    return squeezed(open_image(file_in(value)), side)


def spectrograms(value: object, frames: int) -> NDArray[np.float32]:
    from noria_components.runtime.sounds import open_sound
    from noria_components.runtime.spectrograms import windows

    return windows(open_sound(file_in(value, "a sound")), frames)
