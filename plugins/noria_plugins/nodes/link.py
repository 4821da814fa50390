"""How the scheduler reaches nodes. No call waits for a node, and every message may be sent twice."""

from collections.abc import Collection, Mapping
from typing import Protocol

from noria_core.nodes.records import Launch, NodeReport


class Link(Protocol):
    def start(self, node: str, launch: Launch) -> None:
        """A grant that the node knows already is not started again."""

    def stop(self, node: str, grant: int, reason: str, grace_s: float) -> None:
        """Give notice, and kill after `grace_s`. A grant that it does not know is recorded as yielded."""

    def probe(self, node: str, wanted: Collection[int], newest: int) -> None:
        """Ask for a report. Grants up to `newest` that are not `wanted` are killed, and forgotten."""

    def reports(self) -> Mapping[str, NodeReport]:
        """The latest from each node."""
