"""The pages that show the clusters. They belong to no workspace."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Known
from noria_pipelines.cluster import overview
from noria_pipelines.cluster.records import NodeSearch, Period
from noria_pipelines.cluster.spending import spending

router = APIRouter(prefix="/cluster")


@router.get("")
def overview_page(visit: Known) -> Response:
    period = visit.query(Period)
    # The part of the page that refreshes itself leaves out the hours, which take longest to add up.
    spent = [] if visit.is_partial else spending(visit.identity, period)
    return visit.page(
        "cluster/overview.html", view=overview.overview(visit.identity), spent=spent, period=period.days
    )


@router.get("/queue")
def queue_page(visit: Known) -> Response:
    return visit.page("cluster/queue.html", view=overview.overview(visit.identity))


@router.get("/nodes")
def nodes_page(visit: Known) -> Response:
    return visit.page(
        "cluster/nodes.html",
        found=overview.list_nodes(visit.identity, visit.query(NodeSearch)),
        clusters=overview.cluster_codes(visit.identity),
    )


@router.get("/nodes/{node}")
def node_page(visit: Known, node: str) -> Response:
    return visit.page(
        "cluster/node.html",
        node=overview.describe_node(visit.identity, node),
        jobs=overview.jobs_on(visit.identity, node),
        clusters=overview.cluster_codes(visit.identity),
    )


@router.get("/clusters/{cluster}")
def cluster_page(visit: Known, cluster: str) -> Response:
    return visit.page("cluster/cluster.html", cluster=overview.describe_cluster(visit.identity, cluster))
