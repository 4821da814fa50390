"""Making, changing and deleting clusters, and setting quotas in them. Only a platform admin may."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from noria_core.accounts.identity import Identity
from noria_core.context import transaction
from noria_core.database.base import Workspace
from noria_core.database.tables import Cluster, ClusterQuota, Job, Node
from noria_core.errors import Conflict, NotFound, Refusal
from noria_core.extensions import extension_names
from noria_core.jobs.records import LIVE, TRAINING_CLUSTER
from noria_core.names import require_code
from noria_core.nodes.inventory import get_cluster
from noria_pipelines.cluster.overview import describe_cluster
from noria_pipelines.cluster.records import ClusterChange, ClusterView, NewCluster, QuotaTerms


def create_cluster(identity: Identity, new: NewCluster) -> ClusterView:
    identity.require_platform_admin()
    _require_policy(new.policy)
    with transaction(identity.settings) as session:
        if session.get(Cluster, require_code(new.code)):
            raise Conflict(f'The cluster "{new.code}" is there already.')
        session.add(Cluster(**new.model_dump(mode="json")))
        identity.audit_platform(session, "cluster.created", new.code)
    return describe_cluster(identity, new.code)


def change_cluster(identity: Identity, code: str, change: ClusterChange) -> ClusterView:
    identity.require_platform_admin()
    if change.policy:
        _require_policy(change.policy)
    with transaction(identity.settings) as session:
        cluster, values = get_cluster(session, code), change.model_dump(mode="json", exclude_none=True)
        for name, value in values.items():
            setattr(cluster, name, value)
        identity.audit_platform(session, "cluster.changed", code, changed=sorted(values))
    return describe_cluster(identity, code)


def delete_cluster(identity: Identity, code: str) -> None:
    """Its quotas go with it. Nodes that it has borrowed go back."""
    identity.require_platform_admin()
    with transaction(identity.settings) as session:
        cluster, nodes = get_cluster(session, code), list(session.scalars(select(Node)))
        if code == TRAINING_CLUSTER:
            raise Conflict(f'Jobs that name no cluster run in "{code}", so it stays.')
        if live := session.scalar(select(func.count()).where(Job.cluster == code, Job.state.in_(LIVE))):
            raise Conflict(f'"{code}" has jobs that have not ended: {live}. Move or cancel them first.')
        if only := [node.name for node in nodes if node.clusters == [code]]:
            raise Conflict(f'The node "{only[0]}" is in no other cluster. Move it to one, or delete it.')
        for node in nodes:
            node.clusters = [one for one in node.clusters if one != code]
            node.lent_to = None if node.lent_to == code else node.lent_to
        session.delete(cluster)
        identity.audit_platform(session, "cluster.deleted", code)


def set_quota(identity: Identity, code: str, workspace: str, terms: QuotaTerms) -> ClusterView:
    identity.require_platform_admin()
    with transaction(identity.settings) as session:
        _drop_quota(session, code, workspace)
        session.add(ClusterQuota(cluster=code, workspace=workspace, **terms.model_dump()))
        identity.audit_platform(session, "quota.set", code, workspace=workspace, **terms.model_dump())
    return describe_cluster(identity, code)


def remove_quota(identity: Identity, code: str, workspace: str) -> None:
    identity.require_platform_admin()
    with transaction(identity.settings) as session:
        _drop_quota(session, code, workspace)
        identity.audit_platform(session, "quota.removed", code, workspace=workspace)


def _drop_quota(session: Session, code: str, workspace: str) -> None:
    get_cluster(session, code)
    if not session.get(Workspace, workspace):
        raise NotFound(f'There is no workspace "{workspace}".')
    session.execute(delete(ClusterQuota).filter_by(cluster=code, workspace=workspace))


def _require_policy(name: str) -> None:
    if name not in (known := extension_names("policies")):
        raise Refusal(f'There is no policy "{name}". Choose from: {", ".join(known)}.')
