"""Loading a version, and the check that it passes before it may answer."""

import ctypes
import math
from pathlib import Path

from noria_components.answer_fields import FORECAST, WHOLE
from noria_components.runtime import Model, load_model
from noria_core.errors import NoriaError

_LIBC = ctypes.CDLL(None)


def load_verified(folder: Path, gpu_memory_mb: int) -> Model:
    """Its own example warms it up."""
    model = load_model(folder, gpu_memory_mb=gpu_memory_mb)
    (answer,) = model.predict([model.manifest.example])
    if absent := [field for field in model.manifest.fields if field not in (*answer, FORECAST, WHOLE)]:
        raise NoriaError(f"Its answer to its own example has no {absent[0]}.")
    if not model.manifest.capability and not _is_finite(answer):
        raise NoriaError("Its answer to its own example is not a finite number.")
    return model


def _is_finite(part: object) -> bool:
    if isinstance(part, dict | list):
        return all(map(_is_finite, part.values() if isinstance(part, dict) else part))
    return math.isfinite(part) if isinstance(part, float) else part is not None


def return_memory() -> None:
    """The GNU C library keeps what is freed, until it is asked for it."""
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
