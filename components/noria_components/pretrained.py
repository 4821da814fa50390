"""What a kind, a capability or a network would fetch on its first use, so that it can be fetched ahead."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from noria_components.capabilities.records import Hub, Template
from noria_components.capabilities.registry import card_named, environment_for
from noria_components.embeddings.encoders import PHOTOS, SPEECH, TEXT_ENCODERS
from noria_components.embeddings.store import HubFiles, Repository
from noria_core.environments.records import Environment
from noria_core.errors import Refusal
from noria_core.extensions import extension_names

# The kinds for images and sounds all fine-tune the network that is also their frozen encoder.
_OF_KINDS: dict[str, tuple[Repository, ...]] = {
    "text-classification": tuple(TEXT_ENCODERS.values()),
    "image-classification": (PHOTOS,),
    "audio-classification": (SPEECH, PHOTOS),
    "object-detection": (PHOTOS,),
    "ocr": (PHOTOS,),
}


@dataclass(frozen=True)
class Needs:
    repositories: tuple[Repository, ...]
    environment: Environment | None = None


def needs_of(name: str) -> Needs:
    """A kind's are those of a search with the default options on a CPU."""
    if name in _OF_KINDS:
        return Needs(_OF_KINDS[name])
    if name in TEXT_ENCODERS:
        return Needs((TEXT_ENCODERS[name],))
    if name not in extension_names("capabilities"):
        return Needs((_network(name),))
    if isinstance(card := card_named(name), Template):
        return Needs(_OF_KINDS.get(card.kind, ()))
    hubs = (HubFiles(one.repository, one.files) for one in card.weights if isinstance(one, Hub))
    return Needs(tuple(hubs), environment_for(card))


def _network(name: str) -> Repository:
    # Late, because they import torch.
    from noria_components.classifying.images import ARCHITECTURES
    from noria_components.neural.weights import is_timm_name, published_as

    network = ARCHITECTURES[name].name if name in ARCHITECTURES else name
    if not is_timm_name(network):
        raise _unknown(name, [*_OF_KINDS, *TEXT_ENCODERS, *extension_names("capabilities"), *ARCHITECTURES])
    if not (repository := published_as(network)):
        raise Refusal(f"No pretrained weights of {name} are published in the safetensors format.")
    return repository


def _unknown(name: str, known: Iterable[str]) -> Refusal:
    hint = "".join(f' Closest: "{one}".' for one in get_close_matches(name, known, 1))
    return Refusal(
        f'No weights are known as "{name[:100]}".{hint} Name a capability, a network of timm, '
        f"a text encoder, or one of these kinds: {', '.join(_OF_KINDS)}."
    )
