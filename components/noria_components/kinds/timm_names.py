"""The names of timm's networks, read from its source: importing timm would import torch."""

import functools
import re
from importlib.util import find_spec
from pathlib import Path

_NETWORK = re.compile(r"^@register_model\s+def (\w+)", re.MULTILINE)


@functools.cache
def timm_names() -> frozenset[str]:
    """Without the tags of their weights, as in resnet18.a1_in1k. The training checks those."""
    package = find_spec("timm")
    files = Path(package.origin).parent.glob("models/*.py") if package and package.origin else ()
    return frozenset(name for file in files for name in _NETWORK.findall(file.read_text(encoding="utf-8")))
