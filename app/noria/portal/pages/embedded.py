"""The pages that Airflow shows in a frame: the same views, with no menu and no forms.

Airflow's frame may neither open a tab nor leave the page, so all that they link to is here too.
"""

from fastapi import APIRouter

from noria.portal.pages import cluster, jobs
from noria.portal.pages.visits import EMBEDDED

router = APIRouter(prefix=EMBEDDED)
for _path, _page in (
    ("/cluster", cluster.overview_page),
    ("/cluster/queue", cluster.queue_page),
    ("/cluster/nodes", cluster.nodes_page),
    ("/cluster/nodes/{node}", cluster.node_page),
    ("/cluster/clusters/{cluster}", cluster.cluster_page),
    ("/w/{workspace}/jobs/{number}", jobs.job_page),
    ("/w/{workspace}/jobs/{number}/log", jobs.more_log),
):
    router.add_api_route(_path, _page, name=f"embedded_{_page.__name__}")
