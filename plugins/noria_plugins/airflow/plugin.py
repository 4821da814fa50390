"""The entry point that lists Noria among Airflow's plugins, and puts the cluster's page in its menu."""

from airflow.plugins_manager import AirflowPlugin

from noria_core.settings import Service, load_settings

_PORTAL = load_settings().link_to(Service.PORTAL)
_CLUSTER_PAGE = {
    "name": "Cluster",
    "href": f"{_PORTAL}/embedded/cluster",
    "icon": f"{_PORTAL}/static/logo.svg",
    "url_route": "noria-cluster",
    "destination": "nav",
    "nav_top_level": True,
}


class NoriaPlugin(AirflowPlugin):
    name = "noria"
    external_views = [_CLUSTER_PAGE]  # noqa: RUF012 (Airflow removes from this list)
