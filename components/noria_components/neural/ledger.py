"""What the search knows of its trials beyond their summaries. It is kept beside Optuna's journal."""

from enum import StrEnum
from pathlib import Path
from uuid import uuid4

from pydantic import BaseModel, Field, TypeAdapter

from noria_components.training.records import Params
from noria_core.files import write_atomically


class Role(StrEnum):
    WHOLE = "whole"
    SCREENING = "screening"
    SEQUEL = "sequel"  # Goes on from the weights of the best screening.


class Entry(BaseModel):
    name: str
    id: str = Field(default_factory=lambda: uuid4().hex)
    call: int = 0  # Which of the kind's calls of `Search.run` began it.
    start: int = -1  # Among the candidate's starts, if it is one.
    role: Role = Role.WHOLE
    parent: int | None = None
    seconds: float | None = None  # The most that a screening may take.
    params: Params | None = None
    curve: dict[int, float] = {}
    check_s: float = 0.0  # What one validation took.
    foreign: bool = False


_ENTRIES = TypeAdapter(list[Entry])


class Ledger:
    """An entry is written before its trial begins, and its place is the trial's number."""

    def __init__(self, folder: Path, ended: int) -> None:
        self._file = folder / "ledger.json"
        self.entries = _ENTRIES.validate_json(self._file.read_bytes()) if self._file.exists() else []
        cut_short, self.entries = self.entries[ended : ended + 1], self.entries[:ended]
        self.unfinished = next((entry for entry in cut_short if not entry.foreign), None)

    def add(self, entry: Entry) -> None:
        self.unfinished = None
        self.entries.append(entry)
        self.save()

    def save(self) -> None:
        write_atomically(self._file, _ENTRIES.dump_json(self.entries).decode())
