"""Whether a request could ever start."""

from collections.abc import Sequence

from noria_core.nodes.resources import Ask, Machine


def never_fits(machines: Sequence[Machine], ask: Ask, copies: int = 1) -> str | None:
    """What is short even when the machines are empty, or None if `copies` shards fit on them at once."""
    raise NotImplementedError
