"""Adding, changing, suspending and deleting nodes. Only a platform admin may."""

from collections.abc import Iterable

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from noria_core.accounts.identity import Identity
from noria_core.context import transaction
from noria_core.database.tables import Grant, Node
from noria_core.errors import Conflict, Refusal
from noria_core.jobs.resources import megabytes
from noria_core.names import require_code
from noria_core.nodes.clusters import HEAD, Health
from noria_core.nodes.inventory import get_cluster, get_node
from noria_core.nodes.records import Gpu, Offer
from noria_pipelines.cluster.joining import issue_ticket
from noria_pipelines.cluster.overview import describe_node
from noria_pipelines.cluster.records import JoinTicket, NewNode, NodeChange, NodeView


def add_node(identity: Identity, new: NewNode) -> JoinTicket:
    identity.require_platform_admin()
    if new.gpus and not new.gpu_memory:
        raise Refusal("Declare the memory of each GPU too.")
    if new.on_demand and not (new.cpus and new.memory):
        raise Refusal(
            "Declare the cores and the memory of an on-demand node, so that Noria knows when it helps."
        )
    if new.on_demand and not identity.settings.scale_hook:
        raise Refusal("An on-demand node needs the setting scale_hook, which starts and stops it.")
    gpus = (Gpu(number=n, model=new.gpu_model, memory_mb=megabytes(new.gpu_memory)) for n in range(new.gpus))
    offer = Offer(
        cpus=new.cpus, memory_mb=megabytes(new.memory), disk_mb=megabytes(new.disk), gpus=tuple(gpus)
    )
    with transaction(identity.settings) as session:
        if session.get(Node, require_code(new.name)):
            raise Conflict(f'The node "{new.name}" is there already.')
        node = Node(
            **new.model_dump(include={"name", "description", "level", "on_demand"}),
            clusters=_known(session, new.clusters),
            offer=offer.model_dump(mode="json"),
            health=Health.OFF if new.on_demand else Health.JOINING,
        )
        session.add(node)
        identity.audit_platform(session, "node.added", node.name)
        return issue_ticket(identity.settings, node)


def renew_ticket(identity: Identity, name: str) -> JoinTicket:
    """The earlier token stops working."""
    identity.require_platform_admin()
    with transaction(identity.settings) as session:
        if (node := get_node(session, name)).name == HEAD:
            raise Conflict(f'"{HEAD}" is the machine that the services run on. It needs no joining.')
        identity.audit_platform(session, "node.token-issued", name)
        return issue_ticket(identity.settings, node)


def change_node(identity: Identity, name: str, change: NodeChange) -> NodeView:
    """Jobs leave a card that is set aside, and a node that is no longer in their cluster."""
    identity.require_platform_admin()
    with transaction(identity.settings) as session:
        node, values = get_node(session, name), change.model_dump(exclude_none=True)
        if change.clusters and (clusters := _known(session, change.clusters)) != node.clusters:
            node.clusters, node.lent_to = clusters, None
        if change.set_aside is not None:
            known = {gpu["number"] for gpu in node.offer["gpus"]} | set(node.set_aside)
            if unknown := sorted(set(change.set_aside) - known):
                raise Refusal(f'The node "{name}" has no GPU {unknown[0]}. GPUs are numbered from 0.')
            node.set_aside = sorted(set(change.set_aside))
        for field in values.keys() & {"description", "level"}:
            setattr(node, field, values[field])
        identity.audit_platform(session, "node.changed", name, **values)
    return describe_node(identity, name)


def suspend_node(identity: Identity, name: str) -> NodeView:
    """Its jobs save a checkpoint, and queue for other nodes."""
    return _set_suspended(identity, name, True)


def activate_node(identity: Identity, name: str) -> NodeView:
    return _set_suspended(identity, name, False)


def delete_node(identity: Identity, name: str) -> None:
    identity.require_platform_admin()
    with transaction(identity.settings) as session:
        node = get_node(session, name)
        if name == HEAD:
            raise Conflict(
                f'"{HEAD}" is the machine that the services run on. Suspend it to keep jobs off it.'
            )
        if not node.suspended:
            raise Conflict(f'Suspend the node "{name}" first, so that its jobs move.')
        if held := session.scalar(select(func.count()).where(Grant.node == name, Grant.ended_at.is_(None))):
            raise Conflict(f'Shards are still leaving the node "{name}": {held}. Try again when they have.')
        if node.on_demand and node.health is not Health.OFF and not node.trouble:
            raise Conflict(f'The hook has yet to stop the node "{name}". Try again when it is off.')
        session.delete(node)
        identity.audit_platform(session, "node.deleted", name)


def _set_suspended(identity: Identity, name: str, suspended: bool) -> NodeView:
    identity.require_platform_admin()
    with transaction(identity.settings) as session:
        get_node(session, name).suspended = suspended
        identity.audit_platform(session, "node.suspended" if suspended else "node.activated", name)
    return describe_node(identity, name)


def _known(session: Session, clusters: Iterable[str]) -> list[str]:
    return [get_cluster(session, code).code for code in dict.fromkeys(clusters)]
