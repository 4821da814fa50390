"""What a model folder says of itself, read without the runtime. So the portal and the gateway can ask."""

import json
from pathlib import Path

from noria_core.environments.records import Environment

MANIFEST_FILE, GUEST_FILE, CAPABILITY_FILE = "manifest.json", "guest.json", "capability.json"


def environment_of(folder: Path) -> Environment | None:
    """What a model folder names. If it is damaged, loading it will say how."""
    try:
        return Environment(**json.loads((folder / MANIFEST_FILE).read_bytes())["environment"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def guest_memory_mb(folder: Path) -> int:
    """For a model folder's guest or adapter, which was measured after one row. 0 if it has none."""
    try:
        if (file := folder / CAPABILITY_FILE).exists():
            return max(0, int(json.loads(file.read_bytes())["memory_mb"]))
        return max(0, int(json.loads((folder / GUEST_FILE).read_bytes())["memory_mb"])) * 5 // 4
    except (OSError, ValueError, LookupError, TypeError):
        return 0
