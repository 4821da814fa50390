"""Turns a trained network into one ONNX file."""

import io
import warnings
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

_OPSET = 18

Axes = Mapping[str, Sequence[int]]


def to_onnx(module: nn.Module, example: tuple[Tensor, ...], inputs: Axes, outputs: Axes) -> bytes:
    """`inputs` and `outputs` have the names in order, each with its axes of any length.

    It traces: a branch of Python on a size or a value is fixed as the example takes it.
    """
    axes = {name: {axis: f"{name}_{axis}" for axis in free} for name, free in {**inputs, **outputs}.items()}
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The newer exporter needs many times as long, which the budget would pay.
        torch.onnx.export(
            module.cpu().eval(),
            example,
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )
    return file.getvalue()
