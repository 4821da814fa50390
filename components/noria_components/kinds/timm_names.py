"""The names of timm's networks, read from its source: importing timm would import torch."""

import functools
import re
from importlib.util import find_spec
from pathlib import Path

_NETWORK = re.compile(r"^@register_model\s+def (\w+)", re.MULTILINE)
_WEIGHTS = re.compile(r"""['"](\w+\.[\w-]+)['"]\s*:""")


@functools.cache
def timm_names() -> frozenset[str]:
    """Networks, such as resnet18, and networks with their weights, such as resnet18.a1_in1k."""
    package = find_spec("timm")
    files = Path(package.origin).parent.glob("models/*.py") if package and package.origin else ()
    sources = [file.read_text(encoding="utf-8") for file in files]
    networks = {name for text in sources for name in _NETWORK.findall(text)}
    tagged = {name for text in sources for name in _WEIGHTS.findall(text) if name.split(".")[0] in networks}
    return frozenset(networks | tagged)
