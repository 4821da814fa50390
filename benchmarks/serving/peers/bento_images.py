"""A stock BentoML service on torch, with the same network, resizing and head."""

import json
import os
from pathlib import Path

import bentoml
import numpy as np
import timm
import torch
from PIL.Image import Image, Resampling


@bentoml.service(logging={"access": {"enabled": False}})
class Images:
    def __init__(self) -> None:
        folder = Path(os.environ["MODEL"])
        manifest = json.loads((folder / "manifest.json").read_bytes())
        (step,), (head,) = manifest["preprocessing"], manifest["members"]
        self.network = timm.create_model(f"hf-hub:{step['encoder']}", pretrained=True, num_classes=0).eval()
        self.mean, self.spread = (
            255 * torch.tensor(self.network.pretrained_cfg[key]) for key in ("mean", "std")
        )
        self.weight, self.bias = (
            torch.from_numpy(np.load(folder / head["file"])),
            torch.tensor(head["output"]["offset"]),
        )
        self.side = step["side"]

    @bentoml.api
    def predict(self, file: Image) -> dict:
        pixels = np.array(
            file.convert("RGB").resize((self.side, self.side), Resampling.BICUBIC, reducing_gap=3.0)
        )
        with torch.inference_mode():
            scaled = (torch.from_numpy(pixels)[None].float() - self.mean) / self.spread
            vector = torch.nn.functional.normalize(self.network(scaled.permute(0, 3, 1, 2)))
            return {"predictions": (vector.double() @ self.weight + self.bias).softmax(1).tolist()}
