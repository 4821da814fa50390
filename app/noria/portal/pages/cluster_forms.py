"""The platform admins' forms for clusters, quotas and nodes."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Admin, Visit
from noria.portal.words import N_
from noria_core.extensions import extension_names
from noria_core.nodes.clusters import Scaling, Window
from noria_pipelines.cluster import clusters, nodes, overview
from noria_pipelines.cluster.records import ClusterChange, NewCluster, NewNode, NodeChange, QuotaTerms

router = APIRouter(prefix="/cluster")


@router.get("/new-cluster")
def new_cluster_page(visit: Admin) -> Response:
    defaults = NewCluster.model_construct(code="")
    return visit.page("cluster/settings.html", cluster=defaults, policies=extension_names("policies"))


@router.post("/new-cluster")
def make_cluster(visit: Admin) -> Response:
    made = clusters.create_cluster(visit.identity, visit.filled(NewCluster, scaling=_scaling(visit)))
    return visit.go(f"/cluster/clusters/{made.code}", N_("The cluster is ready. Give it nodes."))


@router.get("/clusters/{cluster}/settings")
def cluster_settings_page(visit: Admin, cluster: str) -> Response:
    found = overview.describe_cluster(visit.identity, cluster)
    return visit.page("cluster/settings.html", cluster=found, policies=extension_names("policies"))


@router.post("/clusters/{cluster}/settings")
def save_cluster(visit: Admin, cluster: str) -> Response:
    change = visit.changed(ClusterChange, scaling=_scaling(visit))
    clusters.change_cluster(visit.identity, cluster, change)
    return visit.go(f"/cluster/clusters/{cluster}", N_("Saved."))


@router.post("/clusters/{cluster}/delete")
def drop_cluster(visit: Admin, cluster: str) -> Response:
    clusters.delete_cluster(visit.identity, cluster)
    return visit.go("/cluster", N_("The cluster is deleted."))


@router.post("/clusters/{cluster}/quotas")
def save_quota(visit: Admin, cluster: str) -> Response:
    clusters.set_quota(visit.identity, cluster, visit.field("workspace"), visit.filled(QuotaTerms))
    return visit.go(f"/cluster/clusters/{cluster}", N_("Saved."))


@router.post("/clusters/{cluster}/quotas/{tenant}/remove")
def drop_quota(visit: Admin, cluster: str, tenant: str) -> Response:
    clusters.remove_quota(visit.identity, cluster, tenant)
    return visit.go(f"/cluster/clusters/{cluster}", N_("The quota is removed."))


@router.post("/nodes")
def make_node(visit: Admin) -> Response:
    ticket = nodes.add_node(visit.identity, visit.filled(NewNode, clusters=visit.fields("clusters")))
    return visit.fragment("cluster/ticket.html", ticket=ticket)


@router.post("/nodes/{node}")
def save_node(visit: Admin, node: str) -> Response:
    nodes.change_node(visit.identity, node, visit.changed(NodeChange, clusters=visit.fields("clusters")))
    return visit.go(f"/cluster/nodes/{node}", N_("Saved."))


@router.post("/nodes/{node}/set-aside")
def set_cards_aside(visit: Admin, node: str) -> Response:
    """The form names every card that is to be set aside from now on."""
    nodes.change_node(visit.identity, node, NodeChange.checked({"set_aside": visit.field("cards").split()}))
    return visit.go(f"/cluster/nodes/{node}", N_("Saved."))


@router.post("/nodes/{node}/suspend")
def pause_node(visit: Admin, node: str) -> Response:
    nodes.suspend_node(visit.identity, node)
    return visit.go(f"/cluster/nodes/{node}", N_("The node is suspended. Its jobs save their work and move."))


@router.post("/nodes/{node}/activate")
def wake_node(visit: Admin, node: str) -> Response:
    nodes.activate_node(visit.identity, node)
    return visit.go(f"/cluster/nodes/{node}", N_("The node is active."))


@router.post("/nodes/{node}/token")
def make_join_token(visit: Admin, node: str) -> Response:
    return visit.fragment("cluster/ticket.html", ticket=nodes.renew_ticket(visit.identity, node))


@router.post("/nodes/{node}/delete")
def drop_node(visit: Admin, node: str) -> Response:
    nodes.delete_node(visit.identity, node)
    return visit.go("/cluster/nodes", N_("The node is deleted."))


def _scaling(visit: Visit) -> Scaling:
    """A row of the timetable with no times and no number is unused."""
    rows = zip(*map(visit.fields, ("start", "end", "nodes")), strict=False)
    timetable = [
        Window.parse({"days": visit.fields(f"days_{at}"), "start": start, "end": end, "nodes": count})
        for at, (start, end, count) in enumerate(rows)
        if start or end or count
    ]
    switches = {name: bool(visit.field(name)) for name in ("by_load", "lends")}
    return visit.filled(Scaling, timetable=timetable, **switches)
