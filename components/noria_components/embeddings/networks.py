"""Networks from what the runtime prepares of an image or a sound to one vector."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn

_WHISPER_NAMES = {
    "self_attn_layer_norm": "norm1",
    "self_attn.out_proj": "attn.proj",
    "self_attn": "attn",
    "final_layer_norm": "norm2",
    "fc": "mlp.fc",
    "embed_positions.weight": "places",
}


class Pixels(nn.Module):
    """Takes bytes, as rows of RGB pixels."""

    def __init__(self, network: nn.Module, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.network = network
        self.mean, self.spread = (nn.Buffer(255 * torch.tensor(one), persistent=False) for one in (mean, std))

    def forward(self, pixels: Tensor) -> Tensor:
        vectors: Tensor = self.network(((pixels.float() - self.mean) / self.spread).permute(0, 3, 1, 2))
        return vectors


class Stages(nn.Module):
    """Joins the mean features of the stages that a network gives, each scaled to length 1."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        return torch.cat([nn.functional.normalize(one.mean(dim=(2, 3))) for one in self.network(images)], 1)


class Spectrograms(nn.Module):
    """Shows a spectrogram to a network for images, as a grey one."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, levels: Tensor) -> Tensor:
        vectors: Tensor = self.network(torch.stack([2 * levels] * 3, dim=3).permute(0, 3, 1, 2))
        return vectors


class Whisper(nn.Module):
    """Its encoder. It takes windows as they are, where Whisper itself pads each to 30 s."""

    def __init__(self, source: Path) -> None:
        from timm.models.vision_transformer import Block

        super().__init__()
        config = json.loads((source / "config.json").read_bytes())
        width, heads = config["d_model"], config["encoder_attention_heads"]
        self.conv1 = nn.Conv1d(config["num_mel_bins"], width, 3, padding=1)
        self.conv2 = nn.Conv1d(width, width, 3, stride=2, padding=1)
        self.places = nn.Buffer(torch.empty(config["max_source_positions"], width))
        self.layers = nn.ModuleList(
            Block(width, heads, qkv_bias=True, norm_layer=nn.LayerNorm)
            for _ in range(config["encoder_layers"])
        )
        self.layer_norm = nn.LayerNorm(width)
        self.load_state_dict(_whisper_tensors(source / "model.safetensors"))

    def forward(self, levels: Tensor) -> Tensor:
        states = nn.functional.gelu(self.conv2(nn.functional.gelu(self.conv1(levels)))).transpose(1, 2)
        states = states + self.places[: states.shape[1]]
        for layer in self.layers:
            states = layer(states)
        # The mean would change with the silence around a short sound.
        return nn.functional.normalize(self.layer_norm(states).amax(dim=1))


def _whisper_tensors(file: Path) -> dict[str, Tensor]:
    """Under timm's names. It has one matrix for query, key and value, and Whisper's key has no bias."""
    prefix, tensors = "model.encoder.", {}
    with safe_open(file, "pt") as published:
        for theirs in filter(lambda name: name.startswith(prefix), published.keys()):
            name = theirs.removeprefix(prefix)
            for old, new in _WHISPER_NAMES.items():
                name = name.replace(old, new)
            tensors[name] = published.get_tensor(theirs)
    for name in [name for name in tensors if ".q_proj." in name]:
        none = torch.zeros_like(tensors[name])
        parts = [tensors.pop(name.replace("q_proj", f"{part}_proj"), none) for part in "qkv"]
        tensors[name.replace("q_proj", "qkv")] = torch.cat(parts)
    return tensors
