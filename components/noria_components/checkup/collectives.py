"""An all-reduce between processes of this machine, over loopback."""

import os
import tempfile
from collections.abc import Callable, Sequence
from functools import partial

from noria_components.checkup.examiner import Examiner, Fault
from noria_components.checkup.findings import Check, Finding

_NUMBERS = 65_536
_MENDS = {
    "gloo": "Let processes connect to each other on 127.0.0.1, and install a PyTorch that has gloo.",
    "nccl": "Run it again with NCCL_DEBUG=INFO, which says why. In a container, give /dev/shm 1 GB. "
    "If NCCL_P2P_DISABLE=1 helps, switch off PCI ACS in the BIOS.",
}


def groups(devices: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Each library, with its processes' devices. NCCL needs a card for each, so one is shared by gloo."""
    cards = [device for device in devices if device.startswith("cuda")]
    shared = [("gloo", cards * 2)] if len(cards) == 1 else []
    return [("gloo", ["cpu", "cpu"]), *shared, *([("nccl", cards)] if cards else [])]


def all_reduce(examiner: Examiner, library: str, devices: Sequence[str]) -> Finding:
    check, where = Check(subject="all-reduce", name=library), f"on {' and '.join(devices)}"
    with tempfile.TemporaryDirectory() as folder:
        works: list[Callable[[], int]] = [
            partial(_wrong_sums, library, f"{folder}/store", rank, devices) for rank in range(len(devices))
        ]
        try:
            wrong = max(examiner.ask_together(works))
        except Fault as fault:
            return check.failed(f"{where}, {fault}", _MENDS[library])
    if wrong:
        return check.failed(f"{where}, {wrong:,} of {_NUMBERS:,} sums are wrong", _MENDS[library])
    return check.passed(f"{_NUMBERS:,} sums are right {where}, with a process for each")


def _wrong_sums(library: str, store: str, rank: int, devices: Sequence[str]) -> int:
    import torch
    import torch.distributed as dist

    # They meet through a file, since torch's TCP store would listen on every interface.
    os.environ.update(GLOO_SOCKET_IFNAME="lo", NCCL_SOCKET_IFNAME="lo")
    size = len(devices)
    if devices[rank] != "cpu":
        torch.cuda.set_device(devices[rank])
    dist.init_process_group(library, store=dist.FileStore(store, size), rank=rank, world_size=size)
    counting = torch.arange(_NUMBERS, dtype=torch.float32)
    values = (counting + rank + 1).to(devices[rank])
    dist.all_reduce(values)
    wrong = values.cpu() != counting * size + sum(range(size + 1))
    dist.destroy_process_group()
    return int(wrong.sum())
