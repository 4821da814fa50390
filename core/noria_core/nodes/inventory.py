"""The nodes in the database, as the scheduler and the check of a request see them."""

from collections.abc import Iterable, Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_core.database.tables import Cluster, Node
from noria_core.errors import NotFound
from noria_core.nodes.clusters import HEAD, Scaling
from noria_core.nodes.resources import WHOLE, Card, Machine


def machine_of(node: Node) -> Machine:
    offer = node.offer
    cards = tuple(
        Card(gpu["number"], gpu["model"], gpu["memory_mb"], gpu["foreign_mb"])
        for gpu in offer["gpus"]
        if gpu["number"] not in node.set_aside
    )
    return Machine(node.name, offer["cpus"] * WHOLE, offer["memory_mb"], offer["disk_mb"], cards, node.level)


def has_engine(node: Node, engine: str) -> bool:
    """One that has yet to join gets the benefit of the doubt."""
    return not node.offer["engines"] or engine in node.offer["engines"]


def is_local(node: Node) -> bool:
    """Whether it is on the head's machine."""
    return node.name == HEAD or node.address.startswith("127.") or node.address in ("::1", "localhost")


def get_cluster(session: Session, code: str) -> Cluster:
    if cluster := session.get(Cluster, code):
        return cluster
    known = ", ".join(session.scalars(select(Cluster.code).order_by(Cluster.code)))
    raise NotFound(f'There is no cluster "{code}". Choose from: {known}.')


def get_node(session: Session, name: str) -> Node:
    if node := session.get(Node, name):
        return node
    raise NotFound(f'There is no node "{name}".')


def scalings(clusters: Iterable[Cluster]) -> dict[str, Scaling]:
    return {cluster.code: Scaling(**cluster.scaling) for cluster in clusters}


def may_borrow(cluster: str, node: Node, rules: Mapping[str, Scaling]) -> bool:
    return cluster not in node.clusters and all(rules[owner].lends for owner in node.clusters)


def within_reach(session: Session, cluster: str) -> list[Node]:
    """The nodes that could ever serve a cluster: its own, in any state, and those that it could borrow."""
    rules = scalings(session.scalars(select(Cluster)))
    grows = rules[cluster].by_load or rules[cluster].timetable or rules[cluster].fewest_nodes
    return [
        node
        for node in session.scalars(select(Node).order_by(Node.name))
        if cluster in node.clusters or (grows and may_borrow(cluster, node, rules))
    ]
