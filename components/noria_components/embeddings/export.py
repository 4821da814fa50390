"""Turns an encoder's published weights into one ONNX file, from inputs to a vector of length 1."""

import logging
import shutil
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.export import Dim

from noria_components.embeddings.encoders import NETWORK_FILE, TOKENIZER_FILE, Encoder, TextEncoder
from noria_core.errors import Refusal


class _HalfTable(nn.Module):
    """The word table is most of a multilingual encoder's size, and loses nothing in half precision."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight.half())

    def forward(self, tokens: Tensor) -> Tensor:
        return nn.functional.embedding(tokens, self.weight).float()


class _Texts(nn.Module):
    """Takes texts with the same number of tokens, so there is no padding to mask."""

    def __init__(self, source: Path) -> None:
        from transformers import BertModel
        from transformers.utils import logging as their_logging

        super().__init__()
        their_logging.set_verbosity_error()
        their_logging.disable_progress_bar()
        bert = BertModel.from_pretrained(source, use_safetensors=True, attn_implementation="eager")
        self.words = _HalfTable(bert.embeddings.word_embeddings.weight)
        self.places = bert.embeddings.position_embeddings
        self.segment = nn.Parameter(bert.embeddings.token_type_embeddings.weight[0].clone())
        self.norm, self.layers = bert.embeddings.LayerNorm, bert.encoder

    def forward(self, tokens: Tensor) -> Tensor:
        words = self.words(tokens) + self.segment + self.places(torch.arange(tokens.shape[1]))
        return nn.functional.normalize(self.layers(self.norm(words))[0].mean(dim=1))


class _Images(nn.Module):
    """Takes bytes, as rows of RGB pixels."""

    def __init__(self, source: Path) -> None:
        import timm

        super().__init__()
        self.network = timm.create_model(f"local-dir:{source}", pretrained=True, num_classes=0)
        settings = vars(self.network)["pretrained_cfg"]
        self.mean, self.spread = (nn.Parameter(255 * torch.tensor(settings[key])) for key in ("mean", "std"))

    def forward(self, pixels: Tensor) -> Tensor:
        scaled = (pixels.float() - self.mean) / self.spread
        return nn.functional.normalize(self.network(scaled.permute(0, 3, 1, 2)))


def export(encoder: Encoder, source: Path, folder: Path) -> None:
    if isinstance(encoder, TextEncoder):
        shutil.copyfile(source / TOKENIZER_FILE, folder / TOKENIZER_FILE)
        module, example, free = _load(_Texts, source), torch.ones(2, 9, dtype=torch.int64), 2
    else:
        module, example, free = _load(_Images, source), torch.ones(2, 96, 128, 3, dtype=torch.uint8), 3
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            (example,),
            folder / NETWORK_FILE,
            input_names=["input"],
            dynamic_shapes=(dict.fromkeys(range(free), Dim.DYNAMIC),),
            external_data=False,
            verbose=False,
        )


def _load(wrapper: type[_Texts | _Images], source: Path) -> nn.Module:
    try:
        return wrapper(source)
    # A damaged file raises whatever the library that reads it likes.
    except Exception as error:
        raise Refusal(f"The encoder in {source} cannot be read: {error}. Download it again.") from error
