"""Reads the published weights of a BERT or MPNet encoder, under one set of short names."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from noria_core.errors import Refusal

Tensors = Mapping[str, NDArray[Any]]

_PARTS = ("query", "key", "value", "mixed", "mixed_norm", "inner", "outer", "outer_norm")
_FEED = ("intermediate.dense", "output.dense", "output.LayerNorm")
_ATTENTION = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}


@dataclass(frozen=True)
class Bert:
    """A layer's tensors are named like `3.query.weight`. Only MPNet has `distances`, a bias of attention."""

    tensors: Tensors
    layers: int
    heads: int
    epsilon: float

    @property
    def width(self) -> int:
        return self.tensors["norm.bias"].size


def read_bert(source: Path, tokens: int) -> Bert:
    with reading(source) as (config, published):
        return bert_of(config, published, tokens)


@contextmanager
def reading(source: Path) -> Iterator[tuple[dict[str, Any], Tensors]]:
    """A model's settings and tensors. Whatever is missed in them meanwhile is refused as damage."""
    try:
        published = {
            name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
            for name, tensor in load_file(source / "model.safetensors").items()
        }
        yield json.loads((source / "config.json").read_bytes()), published
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise Refusal(f"The encoder in {source} cannot be read: {error}. Download it again.") from error


def bert_of(config: Mapping[str, Any], published: Tensors, tokens: int) -> Bert:
    layers, family = config["num_hidden_layers"], config["model_type"]
    tensors = _embeddings(published, family, tokens) | _layers(published, family, layers)
    floats = {name: tensor.astype(np.float32, copy=False) for name, tensor in tensors.items()}
    return Bert(floats, layers, config["num_attention_heads"], config["layer_norm_eps"])


def _embeddings(published: Tensors, family: str, tokens: int) -> dict[str, NDArray[Any]]:
    places = published["embeddings.position_embeddings.weight"]
    tensors = {f"norm.{end}": published[f"embeddings.LayerNorm.{end}"] for end in ("weight", "bias")}
    tensors["words"] = published["embeddings.word_embeddings.weight"]
    if family == "bert":
        return tensors | {"places": places[:tokens] + published["embeddings.token_type_embeddings.weight"][0]}
    # MPNet counts places from 2.
    distances = published["encoder.relative_attention_bias.weight"][_buckets(tokens)].transpose(2, 0, 1)
    return tensors | {"places": places[2 : 2 + tokens], "distances": distances}


def _layers(published: Tensors, family: str, layers: int) -> dict[str, NDArray[Any]]:
    theirs = (*(f"attention.{name}" for name in _ATTENTION[family]), *_FEED)
    return {
        f"{layer}.{part}.{end}": published[f"encoder.layer.{layer}.{name}.{end}"]
        for layer in range(layers)
        for part, name in zip(_PARTS, theirs, strict=True)
        for end in ("weight", "bias")
    }


def _buckets(tokens: int) -> NDArray[np.intp]:
    """For each pair of places, one of 16 in each direction: exact up to 8 apart, then ever wider."""
    ahead = np.arange(tokens) - np.arange(tokens)[:, None]
    apart = np.abs(ahead)
    coarse = np.minimum(2 + 2 * np.log2(apart.clip(8)), 15).astype(np.intp)
    buckets: NDArray[np.intp] = 16 * (ahead > 0) + np.where(apart < 8, apart, coarse)
    return buckets
