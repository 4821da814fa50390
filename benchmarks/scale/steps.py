"""What the parts share. A part's `steps` prepares its data, and yields each piece of work to be timed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noria import Client
from noria_core.context import Context
from noria_core.errors import NoriaError

Steps = Iterator[tuple[str, Callable[[], object]]]


@dataclass(frozen=True)
class Trial:
    name: str
    size: int
    context: Context
    client: Client
    scratch: Path

    def store(self, data: Path, **options: Any) -> None:
        stored = self.client.datasets.create(self.name, data, **options)
        self.require("items stored", stored["latest"]["items"], self.size)

    def run(self, data: Path | None = None, *, must_pass: bool = True, **options: Any) -> None:
        """From the data to a published model. Without `must_pass`, the gate may hold it back."""
        trainings = self.client.trainings
        status = trainings.wait(trainings.create(data, **options)["id"])
        self.require("published", status["live"], must_pass or status["verdict"]["promoted"])

    def require(self, what: str, found: object, wanted: object) -> None:
        if found != wanted:
            raise NoriaError(f"{self.name}: {what} is {found}, and should be {wanted}.")
