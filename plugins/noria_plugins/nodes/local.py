"""The link to this machine. Shards run in the artefact store itself, so nothing travels."""

from collections.abc import Collection, Mapping

from noria_core.nodes.records import Launch, NodeReport
from noria_core.settings import Settings
from noria_plugins.nodes.node import Node


class LocalLink:
    def __init__(self, settings: Settings, name: str) -> None:
        self._node, self._name = Node(settings), name

    def start(self, node: str, launch: Launch) -> None:
        self._node.start(launch)

    def stop(self, node: str, grant: int, reason: str, grace_s: float) -> None:
        self._node.stop(grant, reason, grace_s)

    def probe(self, node: str, wanted: Collection[int], newest: int) -> None:
        self._node.keep_only(wanted, newest)

    def reports(self) -> Mapping[str, NodeReport]:
        return {self._name: self._node.report()}
