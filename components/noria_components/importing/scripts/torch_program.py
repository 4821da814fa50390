"""Reads a program of torch.export. Loading one unpickles parts of it."""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.export.passes import move_to_device_pass
from torch.utils import _pytree as pytree

_OPSET = 18


def _program(folder: Path) -> Any:
    return move_to_device_pass(torch.export.load(folder / "model.pt2"), "cpu")


def _output_names(program: Any) -> list[str]:
    """By the keys or the places of what it returns: output, output_logits, output_0."""
    form = program.call_spec.out_spec
    places, _ = pytree.tree_flatten_with_path(pytree.tree_unflatten(range(form.num_leaves), form))
    return ["_".join(["output", *re.findall(r"\w+", pytree.keystr(path))]) for path, _ in places]


def load(folder: Path, settings: dict[str, Any]) -> Callable[[dict[str, Any]], dict[str, Any]]:
    program = _program(folder)
    module, form, names = program.module(), program.call_spec.in_spec, _output_names(program)
    # Arguments that are no tensors were fixed at the export, and are no inputs of the graph.
    fixed = [spec.arg for spec in program.graph_signature.input_specs if spec.kind.name == "USER_INPUT"]

    def answer(feed: dict[str, Any]) -> dict[str, Any]:
        started = time.perf_counter()
        leaves = [one.value if hasattr(one, "value") else torch.from_numpy(feed[one.name]) for one in fixed]
        arguments, named = pytree.tree_unflatten(leaves, form)
        with torch.inference_mode():
            outputs = map(torch.Tensor.numpy, pytree.tree_leaves(module(*arguments, **named)))
        return {"outputs": dict(zip(names, outputs, strict=True)), "seconds": time.perf_counter() - started}

    return answer


def main(folder: str) -> None:
    program = _program(Path(folder))
    try:
        converted: Any = torch.onnx.export(
            program, output_names=_output_names(program), opset_version=_OPSET, verbose=False
        )
    except torch.onnx.OnnxExporterError as error:
        # Its own message is a page of advice. The first cause names the operator.
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        sys.exit(" ".join(str(cause).split()))
    converted.save("graph.onnx", external_data=False)
    parameters = sum(one.numel() for one in program.parameters())
    about = {"framework": f"PyTorch {torch.__version__.partition('+')[0]}", "parameters": parameters}
    Path("about.json").write_text(json.dumps(about))


if __name__ == "__main__":
    main(*sys.argv[1:])
