"""Loading a version, and the check that it passes before it may answer."""

import ctypes
import math
from pathlib import Path

from noria_components.runtime import Model, load_model
from noria_core.errors import NoriaError

_LIBC = ctypes.CDLL(None)


def load_verified(folder: Path, gpu_memory_mb: int) -> Model:
    """Its own example warms it up."""
    model = load_model(folder, gpu_memory_mb=gpu_memory_mb)
    (answer,) = model.predict([model.manifest.example])
    numbers = answer["probabilities"].values() if "probabilities" in answer else [answer["value"]]
    if not all(map(math.isfinite, numbers)):
        raise NoriaError("Its answer to its own example is not a finite number.")
    return model


def return_memory() -> None:
    """The GNU C library keeps what is freed, until it is asked for it."""
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
