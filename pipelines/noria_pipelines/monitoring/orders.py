"""What the job is to judge for one scene, and the files in that scene's folders."""

from datetime import datetime

from noria_core.records import Record

MODEL, MEDIA, SAMPLE, SAVED, FAILURE = "model", "media", "sample.json", "signals.npz", "failure.txt"


class Span(Record):
    number: int
    first_cursor: int
    last_cursor: int
    first_at: datetime
    last_at: datetime
    rows: int

    @property
    def file(self) -> str:
        """Its rows and answers among the inputs, and its findings among the outputs."""
        return f"window-{self.number}.json"


class Order(Record):
    scene_id: int
    version: int
    ignore: tuple[str, ...]
    contract: str | None
    spans: tuple[Span, ...]
