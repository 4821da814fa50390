"""A stock BentoML service on the native booster."""

import os

import bentoml
import lightgbm
import numpy as np


@bentoml.service(logging={"access": {"enabled": False}})
class Trees:
    def __init__(self) -> None:
        self.booster = lightgbm.Booster(model_file=f"{os.environ['MODEL']}/trees.txt")

    @bentoml.api
    def predict(self, rows: list[list[float]]) -> dict:
        return {"predictions": self.booster.predict(np.array(rows), num_threads=1).tolist()}
