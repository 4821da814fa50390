"""How a machine becomes a node: it trades a join token for the way to Redis."""

import secrets
from datetime import timedelta
from importlib.metadata import version

from sqlalchemy import select

from noria_core.context import transaction
from noria_core.database.base import now
from noria_core.database.tables import AuditEntry, Node
from noria_core.errors import Conflict, Refusal, Unauthenticated
from noria_core.gateway.snapshot import key_digest
from noria_core.nodes.clusters import Health
from noria_core.settings import Service, Settings
from noria_pipelines.cluster.records import Joined, Joining, JoinTicket

_LIFE = timedelta(days=1)


def issue_ticket(settings: Settings, node: Node) -> JoinTicket:
    """It works once, within a day. An on-demand machine may be new at every start, so its token lasts."""
    _require_redis(settings)
    token = f"nj_{secrets.token_urlsafe(32)}"
    node.join_digest, node.join_until = key_digest(token), None if node.on_demand else now() + _LIFE
    command = f"noria node join {settings.link_to(Service.PORTAL)} --token {token}"
    return JoinTicket(node=node.name, token=token, command=command, expires_at=node.join_until)


def join(settings: Settings, joining: Joining) -> Joined:
    with transaction(settings) as session:
        query = select(Node).filter_by(join_digest=key_digest(joining.token.strip()))
        node = session.scalar(query.with_for_update())
        if node is None or (node.join_until and node.join_until < now()):
            raise Unauthenticated(
                "This join token is mistyped, used or expired. `noria node token NAME` makes a new one."
            )
        if joining.version != (own := version("noria")):
            raise Conflict(
                f"This machine has Noria {joining.version}, and the head has {own}. Install {own}."
            )
        node.address, node.offer = joining.address, joining.offer.model_dump(mode="json")
        node.join_digest = node.join_digest if node.on_demand else None
        if node.health is Health.OFF:
            node.become(Health.STARTING)
        session.add(
            AuditEntry(
                actor=node.name, action="node.joined", subject=node.name, details={"address": node.address}
            )
        )
        return Joined(name=node.name, redis_url=_require_redis(settings))


def _require_redis(settings: Settings) -> str:
    if settings.redis_url is None:
        raise Refusal("Other nodes are reached through Redis. Set redis_url, then restart Noria.")
    return str(settings.redis_url)
