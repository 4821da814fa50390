"""A text as the tokens that a graph expects."""

from collections.abc import Sequence

import numpy as np

from noria_components.runtime.graphs.ports import Feed, Port
from noria_components.runtime.values import read_text

# Far more than a token has. It spares the tokenizer the rest of a huge text.
_CHARACTERS_A_TOKEN = 32
_PADDING = ("[PAD]", "<pad>", "<|endoftext|>")


def role_of(port: Port) -> str:
    """The part of a tokenizer's result that an input takes, by the names that exporters use."""
    name = port.name.lower()
    if "mask" in name:
        return "attention_mask"
    return "type_ids" if "type" in name or "segment" in name else "ids"


class TokenReader:
    def __init__(self, tokenizer: bytes, most: int, ports: Sequence[Port], na: frozenset[str]) -> None:
        from tokenizers import Tokenizer

        self._tokenizer, self._most, self._ports, self._na = Tokenizer.from_buffer(tokenizer), most, ports, na
        known = (self._tokenizer.token_to_id(token) for token in _PADDING)
        padding = self._tokenizer.padding or {"pad_id": next(filter(None, known), 0)}
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(most)
        # A graph cannot take no tokens at all, so an empty text is one of padding.
        self._length, self._pad = ports[0].width or 1, padding["pad_id"]
        self._side = padding.get("direction", "right")

    def __call__(self, cell: object) -> Feed:
        text = (read_text(cell, self._na) or "")[: _CHARACTERS_A_TOKEN * self._most]
        try:
            tokens = self._tokenizer.encode(text.encode(errors="replace").decode())
        # The library has no class of its own for errors.
        except Exception as error:
            raise ValueError(f"cannot be read by the tokenizer ({error})") from None
        tokens.pad(self._length, direction=self._side, pad_id=self._pad)
        return {port.name: port.holding(np.array(getattr(tokens, role_of(port)))) for port in self._ports}
