"""Whether the services' ports are free."""

import random
import socket

from noria_core.errors import Conflict, Refusal
from noria_core.settings import HOST, Service, Settings


def is_free(port: int, host: str = HOST) -> bool:
    with socket.socket() as probe:
        # As the servers do, so that connections which are still closing do not count.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((host, port))
        except OSError:
            return False
    return True


def require_free(settings: Settings) -> None:
    if not is_free(0, str(settings.listen)):
        raise Refusal(f"The setting listen is {settings.listen}, which is not an address of this machine.")
    needed = {settings.port_of(service): service for service in Service}
    needed |= dict.fromkeys(settings.gateway_ports, Service.GATEWAY)
    busy = [
        f"{port} (for {service})"
        for port, service in needed.items()
        if not settings.is_outside(service) and not is_free(port, settings.host_of(service))
    ]
    if busy:
        raise Conflict(
            f"Another program is using port {' and port '.join(busy)}. Stop that program, or set NORIA_PORT "
            f"to the first of {len(needed)} free ports in a row (it is now {settings.port})."
        )


def find_free(count: int = len(Service)) -> int:
    """The first of enough free ports in a row, below the range that outgoing connections draw from."""
    while True:
        first = random.SystemRandom().randrange(20000, 32000)
        if all(is_free(first + offset) for offset in range(count)):
            return first
