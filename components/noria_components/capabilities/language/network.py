"""Runs one exported text model on tokens."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from math import ceil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from noria_components.capabilities.language.models import CONFIG_FILE, NETWORK_FILE, TOKENIZER_FILE
from noria_components.runtime.sessions import open_file

Floats = NDArray[np.float32]

_TOKENS_AT_ONCE = 1024


class Network:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        # A "[SEP]" in someone's text is only text.
        self.tokenizer.encode_special_tokens = True
        self.labels: list[str] = list(
            json.loads((folder / CONFIG_FILE).read_bytes()).get("id2label", {}).values()
        )
        self._opening, self._closing = self.tokenizer.encode("").ids
        self._session = open_file(folder / NETWORK_FILE)

    def tokens(self, text: str) -> Encoding:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def framed(self, *parts: list[int]) -> list[int]:
        return [self._opening, *chain.from_iterable([*part, self._closing] for part in parts)]

    def run(self, inputs: Sequence[list[int]]) -> list[Floats]:
        """An output for each, in order. Only inputs of one length share a batch, so none is padded."""
        alike: defaultdict[int, list[int]] = defaultdict(list)
        for place, tokens in enumerate(inputs):
            alike[len(tokens)].append(place)
        outputs: dict[int, Floats] = {}
        for length, places in alike.items():
            for part in windows(len(places), _TOKENS_AT_ONCE // length):
                batch = [inputs[place] for place in places[part]]
                outputs.update(zip(places[part], self.run_together(batch), strict=True))
        return [outputs[place] for place in range(len(inputs))]

    def run_together(self, inputs: Sequence[list[int]] | NDArray[np.int64]) -> Floats:
        output: Floats = self._session.run(None, {"input": np.asarray(inputs, np.int64)})[0]
        return output


def windows(length: int, most: int, overlap: int = 0) -> list[slice]:
    """As few as cover the length, at least one, and of about the same size."""
    count = max(1, ceil((length - overlap) / (most - overlap)))
    step = ceil((length - overlap) / count)
    return [slice(place * step, min((place + 1) * step + overlap, length)) for place in range(count)]


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares
