"""Runs a pretrained encoder. ONNX Runtime, tokenizers and Pillow are imported only by models with one."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.manifest import EmbeddingStep, TextEmbeddingStep
from noria_components.runtime.values import read_text

Vectors = NDArray[np.float32]

# Far more than the tokens that an encoder reads. It spares the tokenizer the rest of a huge text.
_CHARACTERS = 8000
_CUDA = "CUDAExecutionProvider"


class Embedder:
    """`prepare` reads one cell, and `run` takes a stack of prepared cells with one shape."""

    def __init__(
        self,
        step: EmbeddingStep,
        files: Mapping[str, bytes],
        na: frozenset[str] = frozenset(),
        gpu_memory_mb: int = 0,
    ) -> None:
        self._session = _open_session(files[step.network], gpu_memory_mb)
        self.on_gpu = _CUDA in self._session.get_providers()
        self.prepare: Callable[[object], NDArray[Any]] = (
            Tokens(files[step.tokenizer], step.tokens, na)
            if isinstance(step, TextEmbeddingStep)
            else partial(_pixels, side=step.side)
        )

    def run(self, prepared: NDArray[Any]) -> Vectors:
        vectors: Vectors = self._session.run(None, {"input": prepared})[0]
        return vectors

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


def _open_session(network: bytes, gpu_memory_mb: int) -> Any:
    # A packaged model runs without Noria's own switches. ONNX Runtime reads this one when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    granted = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(granted) if granted.isdecimal() else os.cpu_count() or 1
    # Idle threads would spin, and take the cores from other models and jobs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    wanted = providers(onnxruntime.get_available_providers(), gpu_memory_mb)
    # If CUDA does not start, ONNX Runtime goes on with the CPU.
    return onnxruntime.InferenceSession(network, options, providers=wanted)


def providers(offered: Sequence[str], gpu_memory_mb: int) -> list[tuple[str, dict[str, object]]]:
    cuda: dict[str, object] = {
        "gpu_mem_limit": gpu_memory_mb * 2**20,
        # The defaults double the arena, and time every convolution for each new size of batch.
        "arena_extend_strategy": "kSameAsRequested",
        "cudnn_conv_algo_search": "HEURISTIC",
        "cudnn_conv_use_max_workspace": 0,
        # TF32 keeps 10 bits of each number, and the head was fitted to vectors with 23.
        "use_tf32": 0,
    }
    first = [(_CUDA, cuda)] if gpu_memory_mb > 0 and _CUDA in offered else []
    return [*first, ("CPUExecutionProvider", {})]


class Tokens:
    def __init__(self, tokenizer: bytes, most: int, na: frozenset[str]) -> None:
        from tokenizers import Tokenizer

        self._tokenizer, self._na = Tokenizer.from_buffer(tokenizer), na
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(most)

    def __call__(self, value: object) -> NDArray[np.int64]:
        text = (read_text(value, self._na) or "")[:_CHARACTERS].encode(errors="replace").decode()
        return np.array(self._tokenizer.encode(text).ids, dtype=np.int64)


def _pixels(value: object, side: int) -> NDArray[np.uint8]:
    """The whole image, squeezed into a square: a crop could cut off what decides its class."""
    from PIL.Image import Resampling

    from noria_components.runtime.images import file_in, open_image

    image = open_image(file_in(value))
    return np.asarray(image.resize((side, side), Resampling.BICUBIC, reducing_gap=3.0))
