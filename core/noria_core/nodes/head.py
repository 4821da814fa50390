"""The node that the services run on."""

import socket
from contextlib import suppress

from noria_core.context import transaction
from noria_core.database.tables import Cluster, Node
from noria_core.jobs.records import INFERENCE_CLUSTER, TRAINING_CLUSTER
from noria_core.nodes.clusters import HEAD, Health
from noria_core.nodes.discovery import discover
from noria_core.settings import Settings


def enrol_head(settings: Settings) -> None:
    """At first it serves both clusters. What an admin has changed since stays."""
    offer, address = discover(settings), _address(settings)
    with transaction(settings) as session:
        if not (node := session.get(Node, HEAD)):
            clusters = [code for code in (TRAINING_CLUSTER, INFERENCE_CLUSTER) if session.get(Cluster, code)]
            session.add(node := Node(name=HEAD, clusters=clusters, health=Health.HEALTHY))
        node.offer = offer.model_dump(mode="json")
        node.address = address


def _address(settings: Settings) -> str:
    """Resolved here, so that every shard sees it if Debian has given the name a loopback address."""
    is_named = not (settings.listen.is_unspecified or settings.listen.is_loopback)
    public = settings.public_url
    host = settings.address or str(settings.listen if is_named or not public else public.host)
    with suppress(OSError):
        return socket.gethostbyname(host) if settings.redis_url else host
    return host
