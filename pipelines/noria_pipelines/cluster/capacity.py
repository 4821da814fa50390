"""Total, used and free, from a node's offer and the slots that are held on it."""

from collections.abc import Iterable, Sequence

from noria_core.database.tables import Node
from noria_core.jobs.records import Slot
from noria_core.nodes.records import Gpu, Offer
from noria_pipelines.cluster.records import Amounts, Capacity, GpuView, NodeView


def node_view(node: Node, slots: Sequence[Slot]) -> NodeView:
    offer, used = Offer(**node.offer), amounts_of(slots)
    gpus = [_gpu_view(node, gpu, slots) for gpu in offer.gpus]
    total = Amounts(
        **offer.model_dump(include={"cpus", "memory_mb", "disk_mb"}),
        gpus=len(gpus),
        gpu_memory_mb=sum(gpu.memory_mb for gpu in gpus),
    )
    free = Amounts(
        **{
            n: max(0, round(getattr(total, n) - getattr(used, n), 3))
            for n in ("cpus", "memory_mb", "disk_mb")
        },
        gpus=round(sum(gpu.free for gpu in gpus), 3),
        gpu_memory_mb=sum(max(0, g.memory_mb - g.used_mb - g.foreign_mb) for g in gpus if g.free),
    )
    return NodeView.model_validate(
        {name: getattr(node, name) for name in NodeView.model_fields if hasattr(Node, name)}
        | {"total": total, "used": used, "free": free if node.takes_jobs else Amounts()}
        | {"engines": offer.engines, "limits": offer.limits, "gpus": gpus, "shards": len(slots)}
    )


def amounts_of(slots: Sequence[Slot]) -> Amounts:
    shares = [gpu for slot in slots for gpu in slot.gpus]
    return Amounts(
        **{n: round(sum(getattr(slot, n) for slot in slots), 3) for n in ("cpus", "memory_mb", "disk_mb")},
        gpus=round(sum(share.fraction for share in shares), 3),
        gpu_memory_mb=sum(share.memory_mb for share in shares),
    )


def summed(nodes: Iterable[NodeView]) -> Capacity:
    nodes = list(nodes)
    return Capacity(**{n: Amounts.sum(getattr(node, n) for node in nodes) for n in Capacity.model_fields})


def _gpu_view(node: Node, gpu: Gpu, slots: Sequence[Slot]) -> GpuView:
    shares = [share for slot in slots for share in slot.gpus if share.number == gpu.number]
    used, is_aside = round(sum(share.fraction for share in shares), 3), gpu.number in node.set_aside
    free = max(0, round(1 - used - gpu.foreign_mb / gpu.memory_mb, 3))
    return GpuView(
        **gpu.model_dump(),
        used=used,
        used_mb=sum(share.memory_mb for share in shares),
        free=free if node.takes_jobs and not is_aside else 0,
        set_aside=is_aside,
        shards=len(shares),
    )
