"""A text encoder in torch, whose upper layers can learn. It computes what `bert_graph` writes."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from noria_components.algorithms.protocol import Rows
from noria_components.embeddings.bert import Bert

_DROPOUT = 0.1
_MOST_KEPT_BYTES = 2**30


class Network:
    """The lower layers never change, so what they make of a text is kept while there is room."""

    def __init__(self, bert: Bert, tokens: Sequence[NDArray[np.int64]], upper: int, device: str) -> None:
        self._bert, self._tokens, self._device = bert, tokens, device
        self._lower = max(0, bert.layers - upper)
        self._tensors = {name: torch.tensor(tensor, device=device) for name, tensor in bert.tensors.items()}
        self._kept: dict[int, Tensor] = {}
        self._room = _MOST_KEPT_BYTES if self._lower else 0

    def upper_tensors(self) -> dict[str, Tensor]:
        """Fresh copies, to learn on."""
        layers = tuple(f"{layer}." for layer in range(self._lower, self._bert.layers))
        tensors = self._tensors.items()
        return {name: tensor.clone().requires_grad_() for name, tensor in tensors if name.startswith(layers)}

    def vectors(self, places: Rows, upper: dict[str, Tensor]) -> Tensor:
        """Drops some activations out, unless gradients are off."""
        lengths = torch.tensor([len(self._tokens[place]) for place in places], device=self._device)
        present = torch.arange(int(lengths.max()), device=self._device) < lengths[:, None]
        bias = torch.where(present, 0.0, -1e4)[:, None, None, :]
        if (distances := self._tensors.get("distances")) is not None:
            bias = bias + distances[:, : present.shape[1], : present.shape[1]]
        with torch.no_grad():
            states = self._lower_states(places.tolist(), bias)
        for layer in range(self._lower, self._bert.layers):
            states = self._layer(states, bias, upper, layer)
        return functional.normalize((states.float() * present[..., None]).sum(dim=1))

    def _lower_states(self, places: list[int], bias: Tensor) -> Tensor:
        if all(place in self._kept for place in places):
            return pad_sequence([self._kept[place] for place in places], batch_first=True).float()
        tokens = pad_sequence([torch.tensor(self._tokens[place]) for place in places], batch_first=True)
        words = self._tensors["words"][tokens.to(self._device)] + self._tensors["places"][: tokens.shape[1]]
        states = self._norm(words, self._tensors, "norm")
        for layer in range(self._lower):
            states = self._layer(states, bias, self._tensors, layer)
        for place, own in zip(places, states, strict=True):
            if self._room > 0 and place not in self._kept:
                self._kept[place] = own[: len(self._tokens[place])].half()
                self._room -= self._kept[place].nbytes
        return states

    def _layer(self, states: Tensor, bias: Tensor, tensors: dict[str, Tensor], layer: int) -> Tensor:
        def dense(inputs: Tensor, part: str) -> Tensor:
            name = f"{layer}.{part}"
            return functional.linear(inputs, tensors[f"{name}.weight"], tensors[f"{name}.bias"])

        def added(inputs: Tensor, inner: Tensor, part: str) -> Tensor:
            more = functional.dropout(dense(inner, part), _DROPOUT, torch.is_grad_enabled())
            return self._norm(inputs + more, tensors, f"{layer}.{part}_norm")

        query, key, value = (
            torch.unflatten(dense(states, part), 2, (self._bert.heads, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        heads = functional.scaled_dot_product_attention(query, key, value, bias.to(query.dtype))
        attended = added(states, heads.transpose(1, 2).flatten(2), "mixed")
        return added(attended, functional.gelu(dense(attended, "inner")), "outer")

    def _norm(self, states: Tensor, tensors: dict[str, Tensor], name: str) -> Tensor:
        weight, bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        return functional.layer_norm(states, weight.shape, weight, bias, self._bert.epsilon)
