"""Temporary files and folders whose process was killed."""

import re
from collections.abc import Iterator

from noria_core.home import Home
from noria_pipelines.upkeep.garbage.waste import Waste, idle

# `tempfile` adds eight characters to the prefix that it is given, or to "tmp".
_DRAFT = re.compile(r"(\..+\.|tmp)[a-z0-9_]{8}|.+\.draft\.zip")
# In these folders, things are named by codes, and a code could look like "tmp" and eight characters.
_HIDDEN_DRAFT = re.compile(r"\..+\.[a-z0-9_]{8}")
# Only where Noria alone names things: never in an inbox, an upload, or a job's inputs and outputs.
_PLACES = {
    "run": _HIDDEN_DRAFT,
    "gateway": _HIDDEN_DRAFT,
    "bentoml": _HIDDEN_DRAFT,
    "bentoml/bentos/*": _HIDDEN_DRAFT,
    "workspaces/*": _HIDDEN_DRAFT,
    "workspaces/*/dataset-notes/*": _HIDDEN_DRAFT,
    "workspaces/*/dataset-notes/*/downloads": _HIDDEN_DRAFT,
    "workspaces/*/datasets/.dvc/cache": _DRAFT,
    "workspaces/*/features": _HIDDEN_DRAFT,
    "workspaces/*/job-datasets": _HIDDEN_DRAFT,
    "workspaces/*/jobs/*": _DRAFT,
    "workspaces/*/packages": _DRAFT,
    "workspaces/*/packages/*/*": _DRAFT,
}


def drafts(home: Home, since: float) -> Iterator[Waste]:
    for place, pattern in _PLACES.items():
        found = (path for path in home.root.glob(f"{place}/*") if pattern.fullmatch(path.name))
        yield from idle("temporary", found, since)
    yield from idle("temporary", [home.run / "backup"], since)
