"""A network of timm by its name, with pretrained weights where they can be had."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from noria_components.embeddings.store import HubFiles, published
from noria_components.runtime.manifest import Pretrained
from noria_core.errors import Refusal

_FILE = "model.safetensors"
# With neither colon nor slash, timm takes it for no folder and for no repository.
_NAME = re.compile(r"\w+(\.[\w-]+)?", re.ASCII)
# DINOv2 is taken from its makers, whose files name the layers otherwise.
_MAKERS = {"timm/vit_small_patch14_dinov2.lvd142m": "facebook/dinov2-small"}
_DINO_NAMES = {
    "embeddings.position_embeddings": "pos_embed",
    "embeddings.patch_embeddings.projection": "patch_embed.proj",
    "embeddings.cls_token": "cls_token",
    "encoder.layer": "blocks",
    "attention.output.dense": "attn.proj",
    "attention.attention": "attn",
    "layer_scale": "ls",
    "lambda1": "gamma",
    "layernorm": "norm",
}


@dataclass(frozen=True)
class Weights:
    """Without a file, they are random."""

    name: str
    file: Path | None = None
    warning: str | None = None

    @property
    def pretrained(self) -> bool:
        return self.file is not None

    @property
    def mean(self) -> tuple[float, ...]:
        return tuple(timm_settings(self.name).mean)

    @property
    def std(self) -> tuple[float, ...]:
        return tuple(timm_settings(self.name).std)

    @property
    def credit(self) -> tuple[Pretrained, ...]:
        """For the manifest."""
        repository = _repository(self.name) if self.file else None
        return (Pretrained(name=repository, licence=timm_settings(self.name).license),) if repository else ()

    def build(self, **arguments: Any) -> nn.Module:
        """The arguments are those of `timm.create_model`."""
        import timm

        timm_settings(self.name)
        if not self.file:
            return cast(nn.Module, timm.create_model(self.name, **arguments))
        tensors = _read(self.name, self.file)
        wrong = Refusal(f"{self.file} does not hold weights of {self.name}. Download it again.")
        try:
            source = {"state_dict": tensors}
            network = timm.create_model(
                self.name, pretrained=True, pretrained_cfg_overlay=source, **arguments
            )
        except RuntimeError as error:
            if "state_dict" in str(error):
                raise wrong from error
            raise
        network.pretrained_cfg.pop("state_dict", None)
        if not _holds_most_of(network, tensors):
            raise wrong
        return cast(nn.Module, network)


def is_timm_name(name: str) -> bool:
    import timm

    if not _NAME.fullmatch(name) or not timm.is_model(name):
        return False
    return "." not in name or name in timm.list_pretrained(name)


def find_weights(name: str, downloading: Callable[[], AbstractContextManager[None]] = nullcontext) -> Weights:
    """From the user's folder if one is set, and else from the hub."""
    lead = f"{name} starts from random weights, and will need far more data and time."
    if not (repository := published_as(name)):
        return Weights(name, warning=f"{lead} No pretrained ones are published in the safetensors format.")
    try:
        with downloading():
            return Weights(name, published(repository) / _FILE)
    except Refusal as refusal:
        return Weights(name, warning=f"{lead} {refusal}")


def published_as(name: str) -> HubFiles | None:
    repository = _repository(name)
    return HubFiles(repository, (_FILE,)) if repository else None


def timm_settings(name: str) -> Any:
    """Its `PretrainedCfg`."""
    import timm

    if not is_timm_name(name):
        raise Refusal(f'timm has no network named "{name}". Name one such as resnet50 or convnext_tiny.')
    return timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()


def _repository(name: str) -> str | None:
    settings = timm_settings(name)
    if not settings.hf_hub_id or settings.hf_hub_filename:
        return None
    return str(_MAKERS.get(settings.hf_hub_id, settings.hf_hub_id))


def _read(name: str, file: Path) -> dict[str, Tensor]:
    try:
        tensors = load_file(file)
        return _from_dino(tensors) if _repository(name) in _MAKERS.values() else tensors
    # A damaged file raises whatever the library that reads it likes.
    except Exception as error:
        raise Refusal(f"The weights in {file} cannot be read: {error}. Download them again.") from error


def _holds_most_of(network: nn.Module, tensors: dict[str, Tensor]) -> bool:
    """With a new head, timm passes over whatever a file lacks. It renames layers, so values are compared."""
    published = {(one.numel(), one.flatten()[0].item()) for one in tensors.values()}
    found = [(one.numel(), one.flatten()[0].item()) in published for one in network.parameters()]
    return 2 * sum(found) > len(found)


def _from_dino(published: dict[str, Tensor]) -> dict[str, Tensor]:
    pattern = re.compile("|".join(map(re.escape, _DINO_NAMES)))
    tensors = {pattern.sub(lambda found: _DINO_NAMES[found[0]], name): one for name, one in published.items()}
    del tensors["embeddings.mask_token"]
    for name in [name for name in tensors if ".query." in name]:
        parts = [tensors.pop(name.replace("query", part)) for part in ("query", "key", "value")]
        tensors[name.replace("query", "qkv")] = torch.cat(parts)
    return tensors
