"""One model version in memory, and the checks that it passes before it may answer."""

import math
from dataclasses import dataclass
from pathlib import Path

from noria_components.runtime import Model, load_model
from noria_core.errors import NoriaError


@dataclass(frozen=True, slots=True)
class Address:
    """Which version of which model, and where it lies. A version that moves is loaded again."""

    name: str
    version: int
    folder: Path


@dataclass(frozen=True, slots=True)
class LoadedVersion:
    address: Address
    model: Model
    slow: bool = False  # Even one row would hold up the event loop.


def load_version(address: Address) -> LoadedVersion:
    """Load the model, then warm and verify it on its own example. This blocks, so call it in a thread."""
    model = load_model(address.folder)
    (answer,) = model.predict([model.manifest.example])
    numbers = answer["probabilities"].values() if "probabilities" in answer else [answer["value"]]
    if not all(map(math.isfinite, numbers)):
        raise NoriaError("Its answer to its own example is not a finite number.")
    return LoadedVersion(address, model, slow=model.manifest.embeds)
