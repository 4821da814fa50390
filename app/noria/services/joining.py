"""This machine as another installation's node: the handshake, and what is kept of it for the next start."""

import socket
from collections.abc import Callable
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import httpx

from noria.client.http import Api, Unreachable
from noria_core.errors import Refusal, Unauthenticated
from noria_core.files import write_atomically
from noria_core.gateway.snapshot import key_digest
from noria_core.nodes.discovery import discover
from noria_core.records import Record
from noria_core.settings import Settings


class Membership(Record):
    name: str
    portal_url: str
    redis_url: str
    address: str
    token_digest: str


def work_as_node(
    settings: Settings, url: str | None, token: str | None, address: str | None, say: Callable[[str], None]
) -> None:
    if not (find_spec("celery") and find_spec("redis")):
        raise Refusal('A node needs Celery and Redis\'s client. Install Noria with its "cluster" extra.')
    if settings.paths.database_file.exists() or settings.paths.secrets_file.exists():
        raise Refusal(
            f"{settings.paths.root} holds an installation of its own. Set NORIA_HOME to another folder."
        )
    from noria_plugins.nodes.worker import serve

    member = _membership(settings, url, token and token.strip(), address or settings.address)
    say(f'Working as the node "{member.name}" of {member.portal_url}. Ctrl-C stops it.')
    serve(settings, member.name, member.redis_url, member.portal_url)


def _membership(settings: Settings, url: str | None, token: str | None, address: str | None) -> Membership:
    """The command that joined it starts it again, also when its token is used up or the portal is away."""
    file = settings.paths.node_file
    kept = Membership.model_validate_json(file.read_bytes()) if file.exists() else None
    address = address and _resolved(address)
    if url and token:
        try:
            kept = _handshake(settings, url, token, address)
            write_atomically(file, kept.model_dump_json(indent=2))
        except (Unauthenticated, Unreachable):
            if not kept or key_digest(token) != kept.token_digest:
                raise
    if kept is None:
        raise Refusal("This machine has not joined yet. Run the command that `noria node add` printed.")
    if address and address != kept.address:
        raise Refusal(
            f"It joined as {kept.address}. Another address needs a new token: `noria node token {kept.name}`."
        )
    return kept.model_copy(update={"portal_url": str(portal_at(url)).rstrip("/")}) if url else kept


def _handshake(settings: Settings, url: str, token: str, address: str | None) -> Membership:
    portal = portal_at(url)
    body: dict[str, Any] = {
        "token": token,
        "version": version("noria"),
        "address": address or _address_towards(portal),
        "offer": discover(settings).model_dump(mode="json"),
    }
    settings.paths.create()
    joined = Api.at(str(portal), "none", local=True).call("POST", "node-joins", body=body)
    return Membership(
        **joined, portal_url=str(portal).rstrip("/"), address=body["address"], token_digest=key_digest(token)
    )


def portal_at(url: str) -> httpx.URL:
    try:
        if (portal := httpx.URL(url)).scheme in ("http", "https") and portal.host:
            return portal
    except httpx.InvalidURL:
        pass
    raise Refusal(f'"{url}" is not the address of a portal, such as https://noria.example.org.')


def _resolved(address: str) -> str:
    """Other nodes must get the address that this one listens on, whatever they take its name to mean."""
    try:
        return address if ":" in address else socket.gethostbyname(address)
    except (OSError, UnicodeError) as error:
        raise Refusal(f'"{address}" is not the name or the address of this machine.') from error


def _address_towards(portal: httpx.URL) -> str:
    """The address from which this machine would reach the head. Nothing is sent."""
    try:
        family, kind, _, _, where = socket.getaddrinfo(
            portal.host, portal.port or 80, type=socket.SOCK_DGRAM
        )[0]
        with socket.socket(family, kind) as probe:
            probe.connect(where)
            return str(probe.getsockname()[0])
    except OSError as error:
        raise Unreachable(f"{portal.host} cannot be reached: {error.strerror}. Check the address.") from error
