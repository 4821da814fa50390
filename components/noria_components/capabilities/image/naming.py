"""Names what a picture shows. SigLIP gives pictures and texts vectors that can be compared."""

import csv
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from noria_components.capabilities.answers import Item
from noria_components.capabilities.image.cards import Labelled, Naming
from noria_components.runtime.embedding import Vectors
from noria_components.runtime.sessions import open_file

PICTURES, TEXTS, TOKENIZER = "pictures.onnx", "texts.onnx", "tokenizer.json"
TOKENS, STEPS = "tokens.npy", "steps.npy"
LISTS = ("objects", "scenes")
SIDE, LENGTH = 224, 64

_REMEMBERED = 4096


def names(weights: Path, listed: str) -> list[dict[str, str]]:
    """Each by its language."""
    with (weights / f"{listed}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Wording:
    def __init__(self, weights: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(weights / TOKENIZER))
        self._tokenizer.enable_truncation(LENGTH)
        self._tokens, self._steps = (np.load(weights / name, mmap_mode="r") for name in (TOKENS, STEPS))
        self._session = open_file(weights / TEXTS)
        self.vector = lru_cache(_REMEMBERED)(self._vector)

    def _vector(self, label: str) -> Vectors:
        ids = self._tokenizer.encode(f"this is a photo of {label.lower()}.").ids
        vector: Vectors = self._session.run(None, {"input": self._tokens[ids] * self._steps[ids]})[0][0]
        return vector


class Namer:
    def __init__(self, weights: Path) -> None:
        self._wording, self._session = Wording(weights), open_file(weights / PICTURES)
        self._lists = [(names(weights, one), np.load(weights / f"{one}.npy")) for one in LISTS]

    def answer(self, row: Naming) -> Labelled:
        pixels = np.asarray(row.file.resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=3.0))
        seen = self._session.run(None, {"input": pixels[None]})[0][0]
        if labels := list(dict.fromkeys(row.labels)):
            items = ranked(labels, np.array([self._wording.vector(one) for one in labels]) @ seen, row.most)
            return Labelled(label=items[0].text, items=items)
        objects, scenes = (
            ranked([one[row.language] for one in listed], vectors @ seen, row.most)
            for listed, vectors in self._lists
        )
        return Labelled(label=objects[0].text, items=objects, scenes=scenes)


def ranked(labels: Sequence[str], logits: Vectors, most: int) -> list[Item]:
    """The scores of all the labels add up to 1."""
    odds = np.exp(logits - logits.max())
    shares = (odds / odds.sum()).tolist()
    best = np.argsort(-logits, kind="stable")[:most]
    return [Item(text=labels[place], score=round(shares[place], 4)) for place in best]
