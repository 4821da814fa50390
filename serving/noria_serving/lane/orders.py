"""What a lane is told to load, and what it says of itself."""

from noria_core.records import Record

RESERVE_MB = 768
"""Of the memory of a model's own lane: for the interpreter, and the requests that it works on."""


class Order(Record):
    name: str
    version: int
    folder: str
    max_rows: int
    max_bytes: int
    features: str = ""
    shelves: str = ""
    scene_id: int = 0


class Outcome(Record):
    failure: str | None = None
    on_gpu: bool = False
    has_shelf: bool = False
    form: str = ""
    fallback: str | None = None


class Room(Record):
    """What a lane may use."""

    cpus: int
    memory_mb: float = 0
    gpu_memory_mb: int = 0
    node: str = ""
    pid: int = 0
