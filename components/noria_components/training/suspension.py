"""How a training learns that its slot is wanted back. Standard library only."""

from dataclasses import dataclass, field
from threading import Event

# How long running trials may take to finish once the slot is wanted.
YIELD_S = 3.0


class Suspended(Exception):
    """The training has saved what it finished, and goes on when it is started again."""


@dataclass(frozen=True)
class Suspension:
    """Between the thread that looks for a notice and the one that trains."""

    asked: Event = field(default_factory=Event)
    # Set by the training: from here on it has work to save, and answers `asked` within `YIELD_S` or so.
    working: Event = field(default_factory=Event)
    # Set by the training: only the outputs are left, so finishing is cheaper than starting again.
    closing: Event = field(default_factory=Event)
