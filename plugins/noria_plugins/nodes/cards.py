"""A node's GPUs: how much of each is held by processes that Noria did not start."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from noria_core.nodes.records import Gpu
from noria_core.nodes.vendors import NOBODY, Vendor
from noria_plugins.nodes.family import mark_of
from noria_plugins.nodes.state import Order


def with_foreign_memory(
    gpus: Sequence[Gpu], vendors: Mapping[str, Vendor], running: Sequence[Order]
) -> tuple[Gpu, ...]:
    held = {name: vendors[name].memory_by_process() for name in {gpu.vendor for gpu in gpus}}
    return tuple(
        gpu.model_copy(update={"foreign_mb": _foreign_mb(gpu, held[gpu.vendor].get(gpu.number, {}), running)})
        for gpu in gpus
    )


def _foreign_mb(gpu: Gpu, held: Mapping[int, int], running: Sequence[Order]) -> int:
    owners = {pid: mark_of(pid) for pid in held if pid != NOBODY and Path(f"/proc/{pid}").exists()}
    marks = {order.mark for order in running}
    strangers = sum(held[pid] for pid, mark in owners.items() if mark not in marks)
    # Inside a container, the driver names the host's process ids, or none. A shard that cannot be told
    # apart is taken to use its share, which the scheduler counts already.
    unnamed = sum(size for pid, size in held.items() if pid not in owners)
    unseen = [order.launch.slot for order in running if order.mark not in owners.values()]
    assumed = sum(share.memory_mb for slot in unseen for share in slot.gpus if share.number == gpu.number)
    return min(gpu.memory_mb, strangers + max(0, unnamed - assumed))
