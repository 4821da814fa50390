"""Trees in LightGBM's text format, run by its C library. Importing its Python package would load pandas."""

import ctypes
import functools
import importlib.util
import weakref
from ctypes import byref, c_char_p, c_int, c_int64, c_void_p
from pathlib import Path

import numpy as np

from noria_components.runtime.manifest import Matrix
from noria_core.errors import NoriaError

_RAW_SCORE = 1
_FLOAT64 = 1
_ALL_ROUNDS = -1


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


def _check(status: int) -> None:
    if status:
        raise ValueError(_library().LGBM_GetLastError().decode(errors="replace"))


def _count(function: str, booster: c_void_p) -> int:
    count = c_int()
    _check(getattr(_library(), function)(booster, byref(count)))
    return count.value


class Trees:
    """LightGBM locks each single-row predictor itself, so threads can share one."""

    def __init__(self, content: bytes) -> None:
        library = _library()
        booster, self._predictor = c_void_p(), c_void_p()
        _check(library.LGBM_BoosterLoadModelFromString(content, byref(c_int()), byref(booster)))
        weakref.finalize(self, library.LGBM_BoosterFree, booster).atexit = False
        self._inputs = _count("LGBM_BoosterGetNumFeature", booster)
        self._outputs = _count("LGBM_BoosterGetNumClasses", booster)
        _check(
            library.LGBM_BoosterPredictForMatSingleRowFastInit(
                booster, _RAW_SCORE, 0, _ALL_ROUNDS, _FLOAT64, self._inputs, b"", byref(self._predictor)
            )
        )
        weakref.finalize(self, library.LGBM_FastConfigFree, self._predictor).atexit = False
        self._predict = library.LGBM_BoosterPredictForMatSingleRowFast

    def __call__(self, features: Matrix) -> Matrix:
        rows, width = features.shape
        if width != self._inputs:
            raise ValueError(f"the trees take {self._inputs} features, not {width}")
        features = np.ascontiguousarray(features, dtype=np.float64)
        raw = np.empty((rows, self._outputs))
        source, target, written = features.ctypes.data, raw.ctypes.data, byref(c_int64())
        for row in range(rows):
            cells, scores = source + 8 * row * width, target + 8 * row * self._outputs
            _check(self._predict(self._predictor, cells, written, scores))
        return raw
