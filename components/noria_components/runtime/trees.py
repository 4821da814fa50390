"""Trees in LightGBM's text format, run by its C library. Importing its Python package would load pandas."""

import ctypes
import functools
import importlib.util
import weakref
from array import array
from collections.abc import Callable
from contextvars import ContextVar
from ctypes import byref, c_char_p, c_int, c_int64, c_void_p
from pathlib import Path

from noria_core.errors import NoriaError

_RAW_SCORE = 1
_FLOAT64 = 1
_ALL_ROUNDS = -1
_ZERO = array("d", [0.0])

CHECK_TREES: ContextVar[Callable[[bytes], None]] = ContextVar("check", default=lambda _: None)
"""Gets each text before the library does, wherever a model keeps it. An import sets it."""


@functools.cache
def _library() -> ctypes.CDLL:
    package = importlib.util.find_spec("lightgbm")
    files = (
        sorted(Path(package.origin).parent.glob("lib/lib_lightgbm.*")) if package and package.origin else []
    )
    if not files:
        raise NoriaError("This model needs LightGBM's library. Install it with: pip install lightgbm")
    library = ctypes.CDLL(str(files[0]))
    library.LGBM_GetLastError.restype = c_char_p
    library.LGBM_BoosterPredictForMatSingleRowFast.argtypes = [c_void_p] * 4
    return library


def _last_error() -> ValueError:
    return ValueError(_library().LGBM_GetLastError().decode(errors="replace"))


def _check(status: int) -> None:
    if status:
        raise _last_error()


def _count(function: str, booster: c_void_p) -> int:
    count = c_int()
    _check(getattr(_library(), function)(booster, byref(count)))
    return count.value


class Trees:
    """LightGBM locks each single-row predictor itself, so threads can share one."""

    def __init__(self, content: bytes) -> None:
        CHECK_TREES.get()(content)
        library = _library()
        booster, self._predictor = c_void_p(), c_void_p()
        _check(library.LGBM_BoosterLoadModelFromString(content, byref(c_int()), byref(booster)))
        weakref.finalize(self, library.LGBM_BoosterFree, booster).atexit = False
        self._inputs = _count("LGBM_BoosterGetNumFeature", booster)
        self.outputs = _count("LGBM_BoosterGetNumClasses", booster)
        _check(
            library.LGBM_BoosterPredictForMatSingleRowFastInit(
                booster, _RAW_SCORE, 0, _ALL_ROUNDS, _FLOAT64, self._inputs, b"", byref(self._predictor)
            )
        )
        weakref.finalize(self, library.LGBM_FastConfigFree, self._predictor).atexit = False
        self._predict = library.LGBM_BoosterPredictForMatSingleRowFast
        self._written = byref(c_int64())

    def __call__(self, features: "array[float]", rows: int) -> list[float]:
        return self.raw(features, rows).tolist()

    def raw(self, features: "array[float]", rows: int) -> "array[float]":
        inputs, outputs = self._inputs, self.outputs
        if len(features) != rows * inputs:
            raise ValueError(f"the trees take {inputs} features, not {len(features) // rows}")
        raw = _ZERO * (rows * outputs)
        cells, scores = features.buffer_info()[0], raw.buffer_info()[0]
        for _ in range(rows):
            if self._predict(self._predictor, cells, self._written, scores):
                raise _last_error()
            cells += 8 * inputs
            scores += 8 * outputs
        return raw
