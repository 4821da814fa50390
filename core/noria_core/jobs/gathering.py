"""The environment in which `torchrun train.py`, or `python train.py`, finds the rest of its job."""

import socket

import psutil

from noria_core.errors import Refusal
from noria_core.jobs.protocol import PATIENCE_S
from noria_core.nodes.records import Launch

_LOOPBACK = "127.0.0.1"


def variables(launch: Launch) -> dict[str, str]:
    """Call it on the node. Shards that do not start together are each a group of their own.

    torchrun takes its flags from `PET_*`, and replaces `RANK` and the like for its processes.
    It restarts nothing, because the scheduler starts the whole job again.
    """
    processes = len(launch.slot.gpus) or 1
    found = {"PET_NPROC_PER_NODE": str(processes), **(_together(launch) if launch.gathering else _alone())}
    # To Lightning this variable means that the other cards have their processes already.
    if launch.gathering or processes == 1:
        found["LOCAL_RANK"] = "0"
    return found


def _together(launch: Launch) -> dict[str, str]:
    assert launch.gathering
    address, port = launch.gathering.address, str(launch.gathering.port)
    return {
        "PET_NNODES": str(launch.count),
        "PET_NODE_RANK": str(launch.number),
        "PET_MASTER_ADDR": address,
        "PET_MASTER_PORT": port,
        "PET_RDZV_CONF": f"timeout={PATIENCE_S}",
        "MASTER_ADDR": address,
        "MASTER_PORT": port,
        "RANK": str(launch.number),
        "WORLD_SIZE": str(launch.count),
        **_listening_at(launch.gathering.own_address),
    }


def _alone() -> dict[str, str]:
    # torchrun can take any free port, but a script that starts its own processes must know it beforehand.
    with socket.create_server((_LOOPBACK, 0)) as probe:
        free_port = probe.getsockname()[1]
    return {
        "PET_RDZV_BACKEND": "c10d",
        "PET_RDZV_ENDPOINT": f"{_LOOPBACK}:0",
        "MASTER_ADDR": _LOOPBACK,
        "MASTER_PORT": str(free_port),
        "RANK": "0",
        "WORLD_SIZE": "1",
        **_listening_at(_LOOPBACK),
    }


def _listening_at(host: str) -> dict[str, str]:
    """gloo and NCCL are told an interface, not an address."""
    addresses = {str(found[4][0]) for found in socket.getaddrinfo(host, None)}
    # The whole of 127/8 is loopback, though the interface lists one address.
    addresses = {_LOOPBACK if address.startswith("127.") else address for address in addresses}
    for name, held in psutil.net_if_addrs().items():
        if addresses & {one.address for one in held}:
            return {"PET_LOCAL_ADDR": host, "GLOO_SOCKET_IFNAME": name, "NCCL_SOCKET_IFNAME": f"={name}"}
    raise Refusal(
        f"No network interface of this node has its address, {host}. "
        "Join the node again with an address of its own that the other nodes can reach."
    )
