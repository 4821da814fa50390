"""The node that the services run on."""

from noria_core.context import transaction
from noria_core.database.tables import Cluster, Node
from noria_core.jobs.records import INFERENCE_CLUSTER, TRAINING_CLUSTER
from noria_core.nodes.clusters import HEAD, Health
from noria_core.nodes.discovery import discover
from noria_core.settings import Settings


def enrol_head(settings: Settings) -> None:
    """At first it serves both clusters. What an admin has changed since stays."""
    offer, public = discover(settings), settings.public_url
    is_named = not (settings.listen.is_unspecified or settings.listen.is_loopback)
    with transaction(settings) as session:
        if not (node := session.get(Node, HEAD)):
            clusters = [code for code in (TRAINING_CLUSTER, INFERENCE_CLUSTER) if session.get(Cluster, code)]
            session.add(node := Node(name=HEAD, clusters=clusters, health=Health.HEALTHY))
        node.offer = offer.model_dump(mode="json")
        node.address = settings.address or str(settings.listen if is_named or not public else public.host)
