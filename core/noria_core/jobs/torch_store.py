"""Keeps the server at which torch's processes meet to one address. Standard library only.

Left alone, a `TCPStore` listens on every interface, whichever host it is given, and asks for no password.
torchrun and `init_process_group` both make one, and neither has a setting for this.
"""

import errno
import os
import socket
from typing import Any

# In the order in which TCPStore takes them.
_PARAMETERS = (
    "host_name",
    "port",
    "world_size",
    "is_master",
    "timeout",
    "wait_for_workers",
    "multi_tenant",
    "master_listen_fd",
    "use_libuv",
)


def confine() -> None:
    """`import torch` calls this, through the entry point `torch.backends`. It acts only inside a job."""
    # The name is spelt out, so that every other `import torch` loads nothing more.
    if "NORIA_SHARD" not in os.environ:
        return
    import torch.distributed

    if not torch.distributed.is_available():
        return
    store: Any = torch.distributed.TCPStore
    plain = store.__init__

    def confined(self: object, *values: Any, **named: Any) -> None:
        named |= dict(zip(_PARAMETERS, values, strict=False))
        if named.get("is_master") and named.get("master_listen_fd") is None:
            named |= _listen(named["host_name"], named["port"])
        plain(self, **named)

    store.__init__ = confined


def _listen(host: str, port: int) -> dict[str, int]:
    # IPv4 sorts first. A name such as localhost may have an IPv6 address that is switched off.
    family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        # torch shares a server that this process has already, and otherwise reports the clash itself.
        return {}
    return {"port": listener.getsockname()[1], "master_listen_fd": listener.detach()}
