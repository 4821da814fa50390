"""The paths that ask for predictions."""

import re
from functools import lru_cache
from typing import NamedTuple

from noria_serving import frames

MODEL = (
    r"/models/(?P<name>[a-z0-9_-]+(?:\.[a-z0-9_-]+)?)"
    r"(?:/versions/(?P<version>[0-9]{1,9}|[a-z][a-z0-9_-]{0,31}))?"
)
LONGEST_PATH = 300
_DIALECTS = {
    re.compile(f"/v1{MODEL}/predict/?"): frames.NATIVE,
    re.compile(f"/v2{MODEL}/infer/?"): frames.OIP,
    re.compile(f"(?:/v1{MODEL})?/invocations/?"): frames.MLFLOW,
}


class Target(NamedTuple):
    name: str | None
    """None for the one model that the key opens."""
    version: str | None
    dialect: int = frames.NATIVE


@lru_cache(4096)
def target_of(path: bytes) -> Target | None:
    """For a path of up to LONGEST_PATH bytes, since it is remembered."""
    for pattern, dialect in _DIALECTS.items():
        if found := pattern.fullmatch(path.decode("latin-1")):
            return Target(found["name"], found["version"], dialect)
    return None
