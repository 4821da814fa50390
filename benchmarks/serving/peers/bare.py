"""Bare Uvicorn and LightGBM's single-row C call. It checks nothing and counts nothing."""

import ctypes
import os
from ctypes import byref, c_double, c_int, c_int64, c_void_p

import lightgbm
import orjson
from starlette.types import Receive, Scope, Send

booster = lightgbm.Booster(model_file=f"{os.environ['MODEL']}/trees.txt")
library, predictor, width = ctypes.CDLL(lightgbm.basic._LIB._name), c_void_p(), booster.num_feature()
library.LGBM_BoosterPredictForMatSingleRowFastInit(
    booster._handle, 0, 0, -1, 1, c_int(width), b"", byref(predictor)
)
row, score, count = (c_double * width)(), c_double(), byref(c_int64())


async def app(scope: Scope, receive: Receive, send: Send) -> None:
    row[:] = orjson.loads((await receive())["body"])["rows"][0]
    library.LGBM_BoosterPredictForMatSingleRowFast(predictor, row, count, byref(score))
    body = orjson.dumps({"predictions": [score.value]})
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})
