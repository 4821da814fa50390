"""The scheduler's figures, for Prometheus. They are read from the database at each scrape."""

from prometheus_client import CollectorRegistry, Counter, Gauge, generate_latest
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from noria_core.accounts.identity import Identity
from noria_core.context import transaction
from noria_core.database.base import now
from noria_core.database.tables import Grant, Job, JobShard
from noria_core.jobs.records import JobState
from noria_core.nodes.clusters import Health
from noria_pipelines.cluster.overview import Survey
from noria_pipelines.cluster.records import Amounts, Capacity, ClusterView, NodeView, Period
from noria_pipelines.cluster.spending import spending


def metrics(identity: Identity) -> bytes:
    identity.require_platform_admin()
    registry = CollectorRegistry()
    with transaction(identity.settings, writing=False) as session:
        survey = Survey(identity, session)
        _nodes(registry, survey.nodes)
        _clusters(registry, list(map(survey.cluster, survey.clusters)))
        _jobs(registry, session)
    used = Counter("noria_gpu_seconds", "GPU time granted.", ["workspace"], registry=registry)
    for one in spending(identity, Period(days=3660)):
        used.labels(one.workspace).inc(one.gpu_hours * 3600)
    # A counter's time of creation would be that of this scrape.
    return b"".join(
        line for line in generate_latest(registry).splitlines(True) if b"_seconds_created" not in line
    )


def _capacities(registry: CollectorRegistry, of: str, parts: dict[str, Capacity]) -> None:
    for resource in Amounts.model_fields:
        name, scale = (resource.replace("_mb", "_bytes"), 2**20) if "_mb" in resource else (resource, 1)
        gauge = Gauge(f"noria_{of}_{name}", "Total, used and free.", [of, "kind"], registry=registry)
        for label, capacity in parts.items():
            for kind in Capacity.model_fields:
                gauge.labels(label, kind).set(getattr(getattr(capacity, kind), resource) * scale)


def _nodes(registry: CollectorRegistry, nodes: list[NodeView]) -> None:
    _capacities(registry, "node", {node.name: node for node in nodes})
    healthy = Gauge("noria_node_healthy", "1 if it answers.", ["node"], registry=registry)
    suspended = Gauge("noria_node_suspended", "1 if it is suspended.", ["node"], registry=registry)
    share = Gauge("noria_gpu_ratio", "Of each card.", ["node", "gpu", "model", "kind"], registry=registry)
    for node in nodes:
        healthy.labels(node.name).set(node.health is Health.HEALTHY)
        suspended.labels(node.name).set(node.suspended)
        for gpu in node.gpus:
            for kind, value in {
                "used": gpu.used,
                "free": gpu.free,
                "foreign": gpu.foreign_mb / gpu.memory_mb,
            }.items():
                share.labels(node.name, gpu.number, gpu.model, kind).set(value)


def _clusters(registry: CollectorRegistry, clusters: list[ClusterView]) -> None:
    _capacities(registry, "cluster", {cluster.code: cluster for cluster in clusters})
    jobs = Gauge("noria_jobs", "Jobs that run or wait.", ["cluster", "state"], registry=registry)
    gpus = Gauge(
        "noria_workspace_gpus", "Used, and quota.", ["cluster", "workspace", "kind"], registry=registry
    )
    for cluster in clusters:
        jobs.labels(cluster.code, "running").set(cluster.running)
        jobs.labels(cluster.code, "waiting").set(cluster.waiting)
        for one in cluster.workspaces:
            gpus.labels(cluster.code, one.workspace, "used").set(one.used.gpus)
            gpus.labels(cluster.code, one.workspace, "quota").set(one.quota.gpus if one.quota else 0)


def _jobs(registry: CollectorRegistry, session: Session) -> None:
    longest = Gauge(
        "noria_longest_wait_seconds", "Of the jobs that wait now.", ["cluster"], registry=registry
    )
    waiting = select(Job.cluster, func.min(JobShard.since)).join(Job.shards)
    waiting = waiting.where(Job.state == JobState.WAITING, JobShard.state == JobState.WAITING)
    for cluster, since in session.execute(waiting.group_by(Job.cluster)):
        longest.labels(cluster).set((now() - since).total_seconds())
    runs = Gauge("noria_shard_runs", "Runs that have ended.", ["cluster", "outcome"], registry=registry)
    ended = select(Grant.cluster, Grant.outcome, func.count()).where(Grant.ended_at.is_not(None))
    for cluster, outcome, count in session.execute(ended.group_by(Grant.cluster, Grant.outcome)):
        runs.labels(cluster, outcome).set(count)
