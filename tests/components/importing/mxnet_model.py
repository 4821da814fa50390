"""Runs in an environment with MXNet: exports a tiny network as ONNX, with its answers to some inputs."""

import json
from pathlib import Path

import mxnet as mx
import numpy as np
from mxnet.gluon import nn

mx.random.seed(0)
net = nn.HybridSequential()
net.add(nn.Conv2D(4, 3, activation="relu"), nn.BatchNorm(), nn.MaxPool2D(), nn.Flatten(), nn.Dense(3))
net.initialize(mx.init.Xavier())
net.hybridize()
tensors = np.random.default_rng(0).normal(size=(5, 1, 8, 8)).astype("float32")
scores = net(mx.nd.array(tensors)).asnumpy()
net.export("net")
mx.onnx.export_model("net-symbol.json", "net-0000.params", [(1, 1, 8, 8)], [np.float32], "net.onnx")
Path("answers.json").write_text(json.dumps({"tensors": tensors.tolist(), "scores": scores.tolist()}))
