"""Words what a graph gives for one row as an answer. What cannot be one raises `ValueError`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from noria_components.runtime.answers import Answer
from noria_components.signatures import Signature

MAX_RAW_NUMBERS = 1_000_000


def answer_of(signature: Signature, classes: Sequence[str], outputs: Mapping[str, Any]) -> Answer:
    if signature.gives == "raw":
        if numbers_in(outputs) > MAX_RAW_NUMBERS:
            raise ValueError(f"gives more than {MAX_RAW_NUMBERS:,} numbers")
        return {"outputs": {name: _plain(outputs[name]) for name in signature.outputs}}
    scores = np.ravel(outputs[signature.outputs[0]])
    if not 0 < scores.size <= MAX_RAW_NUMBERS:
        raise ValueError(f"gives {scores.size:,} numbers")
    values = scores.tolist()
    if signature.gives in ("labels", "index"):
        label = _label(values[0], classes, signature.gives == "index")
        return {"label": label, "probabilities": {name: float(name == label) for name in classes}}
    if not math.isfinite(max(values)) or any(map(math.isnan, values)):
        raise ValueError("gives no number. If the row has a missing value, the graph may not take one")
    if signature.gives == "value":
        return {"value": float(values[0])}
    shares = _softmax(values) if signature.gives == "logits" else _shares(values)
    if len(shares) != len(classes):
        raise ValueError(f"gives {len(values)} scores for {len(classes)} classes")
    return {
        "label": classes[shares.index(max(shares))],
        "probabilities": dict(zip(classes, shares, strict=True)),
    }


def numbers_in(outputs: Mapping[str, Any]) -> int:
    parts = (
        part for output in outputs.values() for part in (output if isinstance(output, list) else [output])
    )
    return sum(len(part) if isinstance(part, dict) else part.size for part in parts)


def _softmax(logits: list[float]) -> list[float]:
    """One logit is that of the second of two classes."""
    logits = [0.0, *logits] if len(logits) == 1 else logits
    top = max(logits)
    return _shares([math.exp(logit - top) for logit in logits])


def _shares(scores: list[float]) -> list[float]:
    """Rounding in float32 or int8 leaves a sum that is not quite 1, and a share just below 0."""
    if min(scores) < -0.01 or max(scores) > 1.01:
        raise ValueError("gives scores outside 0 to 1, which are no probabilities")
    scores = [max(0.0, float(score)) for score in ([1 - scores[0], *scores] if len(scores) == 1 else scores)]
    total = sum(scores)
    return [score / total if total else 1 / len(scores) for score in scores]


def _label(value: object, classes: Sequence[str], is_index: bool) -> str:
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    if is_index and isinstance(value, int) and 0 <= value < len(classes):
        return classes[value]
    if is_index or str(value) not in classes:
        raise ValueError(f"gives the label {value!r}, which is none of its classes")
    return str(value)


def _plain(output: Any) -> Any:
    """As JSON can hold it: what is not finite is null."""
    if isinstance(output, list):
        return [_plain(part) for part in output]
    if isinstance(output, dict):
        return {str(key): _plain(np.array(value)) for key, value in output.items()}
    if output.dtype.kind == "f" and not (finite := np.isfinite(output)).all():
        return np.where(finite, output.astype(object), np.array(None)).tolist()
    return output.tolist()
