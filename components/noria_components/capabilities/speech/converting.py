"""Turns the published weights of a Whisper of any size into CTranslate2's, in 8 bits.

CTranslate2's own converter would need Transformers for no more than these names.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from noria_components.capabilities.speech.cards import WHISPER

Tensors = dict[str, NDArray[Any]]

_SECONDS_A_STEP = 0.02


def prepare(published: Path, weights: Path) -> None:
    source = published / WHISPER.folder
    config, decoding = (
        json.loads((source / name).read_bytes()) for name in ("config.json", "generation_config.json")
    )
    sizes = (f"{half}_{size}" for half in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    spec = WhisperSpec(*(config[name] for name in sizes))
    _fill(spec, load_file(source / "model.safetensors"))
    spec.register_vocabulary(_vocabulary(source / "tokenizer.json", config["vocab_size"]))
    spec.register_file(str(source / "tokenizer.json"))
    spec.config.suppress_ids = decoding["suppress_tokens"]
    spec.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    spec.config.alignment_heads = decoding["alignment_heads"]
    spec.config.lang_ids = sorted(decoding["lang_to_id"].values())
    spec.validate()
    spec.optimize("int8")
    spec.save(str(weights))
    (weights / "preprocessor_config.json").write_text(json.dumps({"feature_size": config["num_mel_bins"]}))


def _fill(spec: Any, published: Tensors) -> None:
    tensors = {name.removeprefix("model."): one.astype(np.float32) for name, one in published.items()}
    _dense(spec.encoder.conv1, tensors, "encoder.conv1")
    _dense(spec.encoder.conv2, tensors, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tensors["decoder.embed_tokens.weight"]
    for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = tensors[f"{name}.embed_positions.weight"]
        _norm(half.layer_norm, tensors, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            at = f"{name}.layers.{number}"
            _attention(layer.self_attention, tensors, f"{at}.self_attn", ("q k v", "out"))
            if half is spec.decoder:
                _attention(layer.attention, tensors, f"{at}.encoder_attn", ("q", "k v", "out"))
            _dense(layer.ffn.linear_0, tensors, f"{at}.fc1")
            _dense(layer.ffn.linear_1, tensors, f"{at}.fc2")
            _norm(layer.ffn.layer_norm, tensors, f"{at}.final_layer_norm")


def _attention(spec: Any, tensors: Tensors, name: str, stacks: tuple[str, ...]) -> None:
    _norm(spec.layer_norm, tensors, f"{name}_layer_norm")
    for linear, stack in zip(spec.linear, stacks, strict=True):
        _dense(linear, tensors, *(f"{name}.{part}_proj" for part in stack.split()))


def _dense(spec: Any, tensors: Tensors, *names: str) -> None:
    """Several are stacked into one. Whisper's keys have no bias."""
    matrices = [tensors[f"{name}.weight"] for name in names]
    none = np.zeros(len(matrices[0]), np.float32)
    spec.weight = np.concatenate(matrices)
    spec.bias = np.concatenate([tensors.get(f"{name}.bias", none) for name in names])


def _norm(spec: Any, tensors: Tensors, name: str) -> None:
    spec.gamma, spec.beta = tensors[f"{name}.weight"], tensors[f"{name}.bias"]


def _vocabulary(tokenizer: Path, size: int) -> list[str]:
    """Some published tokenizers leave out the tokens for times, which come last."""
    numbers = Tokenizer.from_file(str(tokenizer)).get_vocab()
    times = (f"<|{step * _SECONDS_A_STEP:.2f}|>" for step in range(size - len(numbers)))
    return [*sorted(numbers, key=numbers.__getitem__), *times]
