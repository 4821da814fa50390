"""The environment in which `torchrun train.py`, or a gang's `python train.py`, finds the rest of its job."""

import os
import socket

import psutil

from noria_core.errors import Refusal
from noria_core.jobs.protocol import PATIENCE_S
from noria_core.nodes.records import Launch

_LOOPBACK = "127.0.0.1"
_ADVICE = (
    "Give each node the setting `address` (or --address), with an IP address that the other nodes can reach."
)


def variables(launch: Launch) -> dict[str, str]:
    """Call it on the node. Shards that do not start together are each a group of their own.

    torchrun takes its flags from `PET_*`, and replaces `RANK` and the like for its processes.
    It restarts nothing, because the scheduler starts the whole job again.
    """
    processes = len(launch.slot.gpus) or 1
    return {"PET_NPROC_PER_NODE": str(processes), **(_together(launch) if launch.gathering else _alone())}


def _together(launch: Launch) -> dict[str, str]:
    assert launch.gathering
    address, port = launch.gathering.address, str(launch.gathering.port)
    own = launch.gathering.own_address
    if _is_loopback(address) != _is_loopback(own):
        raise Refusal(
            f"The job's shards cannot reach each other: the first is at {address} and this one at {own}, "
            f"and on this node {own if _is_loopback(own) else address} is loopback. {_ADVICE}"
        )
    return {
        "PET_NNODES": str(launch.count),
        "PET_NODE_RANK": str(launch.number),
        "PET_MASTER_ADDR": address,
        "PET_MASTER_PORT": port,
        "PET_RDZV_CONF": f"timeout={PATIENCE_S}",
        "MASTER_ADDR": address,
        "MASTER_PORT": port,
        "RANK": str(launch.number),
        "LOCAL_RANK": "0",
        "WORLD_SIZE": str(launch.count),
        **_listening_at(own),
    }


def _alone() -> dict[str, str]:
    """Without `RANK` and the like, by which many scripts take themselves to be distributed."""
    # torchrun can take any free port, but a script that starts its own processes must know it beforehand.
    with socket.create_server((_LOOPBACK, 0)) as probe:
        free_port = probe.getsockname()[1]
    return {
        "PET_RDZV_BACKEND": "c10d",
        "PET_RDZV_ENDPOINT": f"{_LOOPBACK}:0",
        "MASTER_ADDR": _LOOPBACK,
        "MASTER_PORT": str(free_port),
        **_listening_at(_LOOPBACK),
    }


def _listening_at(host: str) -> dict[str, str]:
    """gloo and NCCL are told an interface, not an address."""
    addresses = _addresses(host)
    # The operator may know of a faster network between the nodes.
    chosen = None if _is_loopback(host) else os.environ.get("NCCL_SOCKET_IFNAME")
    for name, held in psutil.net_if_addrs().items():
        if addresses & {one.address for one in held}:
            return {
                "PET_LOCAL_ADDR": host,
                "GLOO_SOCKET_IFNAME": name,
                "NCCL_SOCKET_IFNAME": chosen or f"={name}",
            }
    raise Refusal(f"No network interface of this node has its address, {host}. {_ADVICE}")


def _is_loopback(host: str) -> bool:
    """Debian resolves a machine's own name to 127.0.1.1."""
    addresses = _addresses(host)
    return _LOOPBACK in addresses or "::1" in addresses


def _addresses(host: str) -> set[str]:
    try:
        addresses = {str(found[4][0]) for found in socket.getaddrinfo(host, None)}
    except socket.gaierror as error:
        raise Refusal(f"This node cannot resolve {host} ({error.strerror}). {_ADVICE}") from error
    # The whole of 127/8 is loopback, though the interface lists one address.
    return {_LOOPBACK if address.startswith("127.") else address for address in addresses}
