"""Refusing at once what could never start, and finding defaults that can."""

from collections.abc import Collection
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_core.accounts.permissions import Permission
from noria_core.context import Context
from noria_core.database.tables import Cluster, ClusterQuota, Grant, Job, Node
from noria_core.errors import Refusal
from noria_core.jobs.records import TRAINING_CLUSTER, JobRequest, Priority
from noria_core.jobs.resources import SlotRequest
from noria_core.nodes.clusters import Scaling
from noria_core.nodes.fit import copies_on, never_fits
from noria_core.nodes.inventory import get_cluster, has_engine, is_local, machine_of, within_reach
from noria_core.nodes.resources import WHOLE, Machine

Asked = TypeVar("Asked", bound=SlotRequest)
_ENGINE_NEEDS = {"sandbox": "bubblewrap, and user namespaces allowed", "container": "podman or Docker"}


def require_priority(context: Context, priority: Priority) -> None:
    if priority.rank > Priority.NORMAL.rank:
        context.require(Permission.PRIORITISE)


def require_fit(context: Context, request: JobRequest, only: Collection[str] | None = None) -> None:
    with context.reading() as session:
        cluster = get_cluster(session, request.cluster)
        nodes = [node for node in within_reach(session, cluster.code) if only is None or node.name in only]
    nodes = _at_once([node for node in nodes if is_local(node) or not request.local], cluster, request)
    if not nodes:
        raise Refusal(f'The cluster "{request.cluster}" has no node for this job. Add one, or name another.')
    machines = [machine_of(node) for node in nodes if has_engine(node, request.engine)]
    if not machines:
        lacking = _ENGINE_NEEDS.get(request.engine, request.engine)
        raise Refusal(f'No node of the cluster "{request.cluster}" can run this job. It needs {lacking}.')
    short = never_fits(machines, request.needs.ask(), request.at_once) or _past_quota(
        context, request, machines
    )
    if short:
        raise Refusal(f'This job can never start in the cluster "{request.cluster}" ({short}). Ask for less.')


def usable_machines(context: Context, cluster: str = TRAINING_CLUSTER) -> list[Machine]:
    """What defaults should fit: the nodes that take jobs now, or else all, each cut to the quota's limit."""
    with context.reading() as session:
        nodes, lasting = within_reach(session, get_cluster(session, cluster).code), _lasting(session)
    machines = [
        _beside(machine_of(node), [grant for grant in lasting if grant.node == node.name])
        for node in [n for n in nodes if n.takes_jobs] or nodes
        if node.offer["cpus"]
    ]
    if not machines:
        raise Refusal(f'The cluster "{cluster}" has no node for this job. Add one, or name another.')
    quota = _quota(context, cluster)
    if quota and quota.most_cpus is not None:
        most = round(quota.most_cpus * WHOLE)
        machines = [one._replace(cpu_milli=min(one.cpu_milli, most)) for one in machines]
    if quota and quota.most_gpus is not None:
        machines = [one._replace(cards=one.cards[: int(quota.most_gpus)]) for one in machines]
    return machines


def with_defaults(context: Context, slot: Asked) -> Asked:
    """Only the defaults of a request for GPUs depend on the nodes."""
    return slot.sized_for(usable_machines(context, slot.cluster)) if slot.gpus else slot


def _lasting(session: Session) -> list[Grant]:
    held = select(Grant, Job.request).join(Job, Job.id == Grant.job_id).where(Grant.ended_at.is_(None))
    return [grant for grant, request in session.execute(held) if request["endless"] and not request["spare"]]


def _beside(machine: Machine, lasting: list[Grant]) -> Machine:
    """A default leaves endless work its cores, unless less than one would remain, and its cards."""
    left = machine.cpu_milli - round(sum(grant.cpus for grant in lasting) * WHOLE)
    taken = {gpu["number"] for grant in lasting for gpu in grant.slot["gpus"]}
    cards = [one._replace(foreign_mb=one.memory_mb) if one.number in taken else one for one in machine.cards]
    return machine._replace(cpu_milli=left if left >= WHOLE else machine.cpu_milli, cards=tuple(cards))


def _at_once(nodes: list[Node], cluster: Cluster, request: JobRequest) -> list[Node]:
    """Its lasting nodes, and as many of the most useful others as it may grow by."""
    if (most := Scaling(**cluster.scaling).most_nodes) is None:
        return nodes
    lasting = [node for node in nodes if cluster.code in node.clusters and not node.on_demand]
    extra = [node for node in nodes if node not in lasting and has_engine(node, request.engine)]
    extra.sort(key=lambda node: -copies_on(machine_of(node), request.needs.ask(), request.at_once))
    return lasting + extra[: max(0, most - sum(node.takes_jobs for node in lasting))]


def _quota(context: Context, cluster: str) -> ClusterQuota | None:
    return context.first(context.select(ClusterQuota).filter_by(cluster=cluster))


def _past_quota(context: Context, request: JobRequest, machines: list[Machine]) -> str | None:
    if not (quota := _quota(context, request.cluster)):
        return None
    ask = request.needs.ask()
    largest_mb = max((card.memory_mb for machine in machines for card in machine.cards), default=1)
    share = max(ask.gpu_milli / WHOLE, ask.gpu_memory_mb / largest_mb)
    amounts = (("GPUs", ask.gpus * share, quota.most_gpus), ("cores", request.needs.cpus, quota.most_cpus))
    for unit, each, most in amounts:
        if most is not None and (asked := round(each * request.at_once, 3)) > most:
            return f"{unit}: {asked:g} asked, and this workspace may use {most:g} at most"
    return None
