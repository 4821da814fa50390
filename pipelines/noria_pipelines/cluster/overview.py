"""What there is and who uses it. Everyone who may read a workspace sees the machines, and that workspace."""

from collections import Counter, defaultdict
from functools import cached_property

from sqlalchemy import ColumnElement, SQLColumnExpression, func, select, true
from sqlalchemy.orm import Session

from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, transaction
from noria_core.database.base import now
from noria_core.database.tables import Cluster, ClusterQuota, Grant, Job, JobShard, Node
from noria_core.errors import Forbidden
from noria_core.jobs.records import LIVE, JobState, Slot
from noria_core.nodes.clusters import Health
from noria_core.nodes.inventory import get_cluster, get_node
from noria_core.paging import Page, Search
from noria_pipelines.cluster.capacity import amounts_of, node_view, summed
from noria_pipelines.cluster.records import (
    ClusterView,
    NodeSearch,
    NodeView,
    Overview,
    QuotaTerms,
    WorkspaceShare,
)
from noria_pipelines.jobs.records import JobView
from noria_pipelines.jobs.views import job_view, shard_views

_MOST_JOBS = 200


def overview(identity: Identity) -> Overview:
    with transaction(identity.settings, writing=False) as session:
        survey = Survey(identity, session)
        return Overview(
            **dict(summed(survey.nodes)),
            clusters=tuple(map(survey.cluster, survey.clusters)),
            nodes=tuple(survey.nodes),
            running=survey.jobs(JobState.RUNNING),
            queue=(*survey.jobs(JobState.WAITING), *survey.jobs(JobState.SUSPENDED))[:_MOST_JOBS],
        )


def list_clusters(identity: Identity, search: Search) -> Page[ClusterView]:
    query = select(Cluster).where(search.within(Cluster.code, Cluster.description)).order_by(Cluster.code)
    with transaction(identity.settings, writing=False) as session:
        return search.of(session, query, Survey(identity, session).cluster)


def cluster_codes(identity: Identity) -> list[str]:
    """For a form to choose from."""
    _require_reader(identity)
    with transaction(identity.settings, writing=False) as session:
        return list(session.scalars(select(Cluster.code).order_by(Cluster.purpose.desc(), Cluster.code)))


def describe_cluster(identity: Identity, code: str) -> ClusterView:
    with transaction(identity.settings, writing=False) as session:
        return Survey(identity, session).cluster(get_cluster(session, code))


def list_nodes(identity: Identity, search: NodeSearch) -> Page[NodeView]:
    query = select(Node).where(search.within(Node.name, Node.description)).order_by(Node.name)
    query = query.filter_by(health=search.health) if search.health else query
    with transaction(identity.settings, writing=False) as session:
        return search.of(session, query, Survey(identity, session).node)


def describe_node(identity: Identity, name: str) -> NodeView:
    with transaction(identity.settings, writing=False) as session:
        return Survey(identity, session).node(get_node(session, name))


def jobs_on(identity: Identity, node: str) -> tuple[JobView, ...]:
    here = select(Grant.job_id).where(Grant.node == node, Grant.ended_at.is_(None))
    with transaction(identity.settings, writing=False) as session:
        return Survey(identity, session).jobs(JobState.RUNNING, Job.id.in_(here))


def _require_reader(identity: Identity) -> None:
    if not identity.may_anywhere(Permission.READ):
        raise Forbidden("None of your roles lets you see the cluster.")


def readable_by(identity: Identity, workspace: SQLColumnExpression[str]) -> ColumnElement[bool]:
    _require_reader(identity)
    codes = [code for code in identity.roles if Permission.READ in identity.permissions_in(code)]
    return true() if identity.platform_admin else workspace.in_(codes)


class Survey:
    """One reading of the slots that are held, for all the views of a request."""

    def __init__(self, identity: Identity, session: Session) -> None:
        self._identity, self._session = identity, session
        self._their_jobs = readable_by(identity, Job.workspace)
        self._on_node: dict[str, list[Slot]] = defaultdict(list)
        self._held: dict[tuple[str, str], list[Slot]] = defaultdict(list)
        for grant in session.scalars(select(Grant).where(Grant.ended_at.is_(None))):
            self._on_node[grant.node].append(slot := Slot(**grant.slot))
            self._held[grant.cluster, grant.workspace].append(slot)

    @cached_property
    def clusters(self) -> list[Cluster]:
        return list(self._session.scalars(select(Cluster).order_by(Cluster.purpose.desc(), Cluster.code)))

    @cached_property
    def nodes(self) -> list[NodeView]:
        return list(map(self.node, self._session.scalars(select(Node).order_by(Node.name))))

    def node(self, row: Node) -> NodeView:
        return node_view(row, self._on_node[row.name])

    def cluster(self, row: Cluster) -> ClusterView:
        """A node that serves two clusters counts in both, with all that runs on it."""
        nodes = [
            node for node in self.nodes if row.code in ([node.lent_to] if node.lent_to else node.clusters)
        ]
        health = Counter(node.health for node in nodes)
        counts = select(Job.workspace, Job.state, func.count()).where(
            Job.cluster == row.code, Job.state.in_(LIVE)
        )
        jobs = {
            (code, state): n
            for code, state, n in self._session.execute(counts.group_by(Job.workspace, Job.state))
        }
        return ClusterView.model_validate(
            {name: getattr(row, name) for name in ClusterView.model_fields if hasattr(Cluster, name)}
            | dict(summed(nodes))
            | {
                "nodes": len(nodes),
                "healthy_nodes": health[Health.HEALTHY],
                "unhealthy_nodes": health[Health.UNHEALTHY],
            }
            | {
                one: sum(n for (_, state), n in jobs.items() if state == one)
                for one in ("running", "waiting")
            }
            | {"workspaces": self._shares(row.code, jobs)}
        )

    def jobs(self, state: JobState, *among: ColumnElement[bool]) -> tuple[JobView, ...]:
        place = select(func.min(JobShard.place)).where(JobShard.job_id == Job.id).scalar_subquery()
        order = [place.nulls_last()] if state is JobState.WAITING else []
        query = select(Job).where(Job.state == state, self._their_jobs, *among).order_by(*order, Job.id)
        clusters, moment = {row.code: row for row in self.clusters}, now()
        return tuple(
            job_view(self._context(job.workspace), job, shard_views(job, clusters.get(job.cluster), moment))
            for job in self._session.scalars(query.limit(_MOST_JOBS))
        )

    def _context(self, workspace: str) -> Context:
        identity = self._identity
        return Context(identity.settings, identity.username, workspace, identity.permissions_in(workspace))

    def _shares(self, cluster: str, jobs: dict[tuple[str, JobState], int]) -> list[WorkspaceShare]:
        rows = self._session.scalars(select(ClusterQuota).filter_by(cluster=cluster))
        quotas = {row.workspace: QuotaTerms.model_validate(row, from_attributes=True) for row in rows}
        shares = []
        for code in sorted({*quotas, *(code for code, _ in jobs)}):
            if self._context(code).may(Permission.READ):
                used, quota = amounts_of(self._held[cluster, code]), quotas.get(code)
                beyond = round(used.gpus - (quota.gpus if quota else 0), 3)
                shares.append(
                    WorkspaceShare(
                        workspace=code,
                        quota=quota,
                        used=used,
                        borrowed_gpus=max(0, beyond),
                        free_gpus=max(0, -beyond),
                        waiting=jobs.get((code, JobState.WAITING), 0),
                    )
                )
        return shares
