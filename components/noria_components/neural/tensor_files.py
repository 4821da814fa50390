"""Tensors with a note, in one safetensors file that is either whole or absent."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from noria_core.files import staged_file


def write_tensors(file: Path, tensors: Mapping[str, Tensor], note: str) -> None:
    # The format takes neither tensors that share memory nor the channels_last layout.
    plain = {
        name: tensor.detach().to("cpu", memory_format=torch.contiguous_format, copy=True)
        for name, tensor in tensors.items()
    }
    with staged_file(file) as draft:
        save_file(plain, draft, {"note": note})


def read_note(file: Path) -> str:
    with safe_open(file, "pt") as opened:
        return str(opened.metadata()["note"])
