"""What Noria needs to know about one maker's GPUs. Vendors register under `noria.vendors`."""

from collections.abc import Sequence
from typing import Protocol

from pydantic import Field

from noria_core.nodes.records import Gpu
from noria_core.records import Record

NOBODY = 0
"""Stands for a process id, where memory is in use and the driver does not say by whom."""


class Exposure(Record):
    """How a process gets to see some cards, and no others."""

    variables: dict[str, str] = Field({})
    files: tuple[str, ...] = ()
    """The device files that a sandbox needs."""
    confined: dict[str, str] = Field({})
    """Laid over `variables` where only those files exist, since the cards may count differently there."""
    cdi: tuple[str, ...] = ()
    """The cards' names in the Container Device Interface. Without them, a container gets `files`."""

    def __or__(self, other: "Exposure") -> "Exposure":
        return Exposure(
            variables=self.variables | other.variables,
            files=self.files + other.files,
            confined=self.confined | other.confined,
            cdi=self.cdi + other.cdi,
        )


class Vendor(Protocol):
    """On a machine without the vendor's driver, it finds nothing and does not fail."""

    def devices(self) -> list[Gpu]: ...

    def memory_by_process(self) -> dict[int, dict[int, int]]:
        """MB in use, by the card's number and then by process id. Id 0 is memory of an unknown owner."""

    def expose(self, numbers: Sequence[int]) -> Exposure:
        """With no numbers, it hides all the vendor's cards."""
