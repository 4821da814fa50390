"""Routes for clusters and nodes, which belong to no workspace. Only a platform admin changes them."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import PlainTextResponse

from noria.api.access import Who, settings_of
from noria_core.paging import Page, Search
from noria_pipelines.cluster import clusters, joining, metrics, nodes, overview, spending
from noria_pipelines.cluster.records import (
    ClusterChange,
    ClusterView,
    Joined,
    Joining,
    JoinTicket,
    NewCluster,
    NewNode,
    NodeChange,
    NodeSearch,
    NodeView,
    Overview,
    Period,
    QuotaTerms,
    Spending,
)

router = APIRouter(tags=["cluster"])


@router.get("/scheduler")
def get_scheduler(identity: Who) -> Overview:
    """Every cluster and node, and the jobs of your workspaces that run or wait."""
    return overview.overview(identity)


@router.get("/scheduler/spending")
def get_spending(identity: Who, period: Annotated[Period, Query()]) -> list[Spending]:
    """GPU-hours and core-hours of your workspaces."""
    return spending.spending(identity, period)


@router.get("/scheduler/metrics", response_class=PlainTextResponse)
def get_scheduler_metrics(identity: Who) -> PlainTextResponse:
    """For Prometheus, with a platform admin's token."""
    return PlainTextResponse(metrics.metrics(identity), media_type="text/plain; version=0.0.4")


@router.get("/clusters")
def list_clusters(identity: Who, search: Annotated[Search, Query()]) -> Page[ClusterView]:
    return overview.list_clusters(identity, search)


@router.post("/clusters", status_code=201)
def create_cluster(identity: Who, new: NewCluster) -> ClusterView:
    return clusters.create_cluster(identity, new)


@router.get("/clusters/{cluster}")
def get_cluster(identity: Who, cluster: str) -> ClusterView:
    return overview.describe_cluster(identity, cluster)


@router.patch("/clusters/{cluster}")
def change_cluster(identity: Who, cluster: str, change: ClusterChange) -> ClusterView:
    return clusters.change_cluster(identity, cluster, change)


@router.delete("/clusters/{cluster}", status_code=204)
def delete_cluster(identity: Who, cluster: str) -> None:
    clusters.delete_cluster(identity, cluster)


@router.put("/clusters/{cluster}/quotas/{tenant}")
def set_quota(identity: Who, cluster: str, tenant: str, terms: QuotaTerms) -> ClusterView:
    """`tenant` is a workspace's code."""
    return clusters.set_quota(identity, cluster, tenant, terms)


@router.delete("/clusters/{cluster}/quotas/{tenant}", status_code=204)
def remove_quota(identity: Who, cluster: str, tenant: str) -> None:
    clusters.remove_quota(identity, cluster, tenant)


@router.get("/nodes")
def list_nodes(identity: Who, search: Annotated[NodeSearch, Query()]) -> Page[NodeView]:
    return overview.list_nodes(identity, search)


@router.post("/nodes", status_code=201)
def add_node(identity: Who, new: NewNode) -> JoinTicket:
    return nodes.add_node(identity, new)


@router.get("/nodes/{node}")
def get_node(identity: Who, node: str) -> NodeView:
    return overview.describe_node(identity, node)


@router.patch("/nodes/{node}")
def change_node(identity: Who, node: str, change: NodeChange) -> NodeView:
    return nodes.change_node(identity, node, change)


@router.delete("/nodes/{node}", status_code=204)
def delete_node(identity: Who, node: str) -> None:
    """Only one that is suspended and empty."""
    nodes.delete_node(identity, node)


@router.post("/nodes/{node}/suspend")
def suspend_node(identity: Who, node: str) -> NodeView:
    """Its jobs save a checkpoint, and queue for other nodes."""
    return nodes.suspend_node(identity, node)


@router.post("/nodes/{node}/activate")
def activate_node(identity: Who, node: str) -> NodeView:
    return nodes.activate_node(identity, node)


@router.post("/nodes/{node}/token")
def renew_join_token(identity: Who, node: str) -> JoinTicket:
    return nodes.renew_ticket(identity, node)


@router.post("/node-joins")
def join_node(request: Request, body: Joining) -> Joined:
    """What `noria node join` calls. The join token is its only credential."""
    return joining.join(settings_of(request), body)
