"""Joining the job's other processes, and agreeing with them on when to stop."""

import atexit
import functools
import os
import sys
from datetime import timedelta

import torch
import torch.distributed as dist

from noria import job
from noria_core.errors import Refusal
from noria_core.jobs.protocol import PATIENCE_S
from noria_core.nodes import cuda

# CUDA's own context counts against a share, and torch's allocator does not know of it.
_CONTEXT_MB = 600
_PATIENCE = timedelta(seconds=PATIENCE_S)


@functools.cache
def join() -> torch.device:
    """Start torch's default process group, unless the script has, and give this process's device."""
    has_card = any(gpu.vendor == "nvidia" for gpu in job.slot().gpus)
    if has_card and cuda.has_driver() and not torch.cuda.is_available():
        raise Refusal(cuda.UNAVAILABLE)
    processes = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    if processes > 1:
        torch.set_num_threads(max(1, min(torch.get_num_threads(), int(job.slot().cpus) // processes)))
    device = _take_card(processes) if torch.cuda.is_available() else torch.device("cpu")
    if not dist.is_initialized():
        _start_group(str(torch.cuda.get_device_properties(device).uuid) if device.type == "cuda" else "")
    return device


def should_suspend() -> bool:
    """True in every process at the same call, once any has a notice. All must call it equally often."""
    asked = torch.tensor(int(job.should_suspend()), device=join())
    dist.all_reduce(asked)
    if asked:
        # Otherwise a shard whose own notice is still on its way would seem to have finished.
        job._shard().mark_heard()
    return bool(asked)


def backend_for(cards: list[str]) -> str:
    """NCCL needs a card for each process. A process without a card has an empty name."""
    return "cpu:gloo,cuda:nccl" if all(cards) and len(set(cards)) == len(cards) else "gloo"


def allocator_fraction(share_mb: float, card_mb: float) -> float:
    return min(1, max(share_mb - _CONTEXT_MB, share_mb / 2) / card_mb)


def _take_card(processes: int) -> torch.device:
    cards = torch.cuda.device_count()
    card = int(os.environ.get("LOCAL_RANK", 0)) % cards
    torch.cuda.set_device(card)
    shares = job.slot().gpus
    if shares and shares[card].fraction < 1:
        share_mb = shares[card].memory_mb / len(range(card, processes, cards))
        card_mb = torch.cuda.get_device_properties(card).total_memory / 2**20
        torch.cuda.set_per_process_memory_fraction(allocator_fraction(share_mb, card_mb), card)
    return torch.device("cuda", card)


def _start_group(card: str) -> None:
    if "RANK" in os.environ:
        store, rank, size = next(dist.rendezvous("env://", timeout=_PATIENCE))
    else:
        store, rank, size = dist.HashStore(), 0, 1
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    # torchrun keeps its store when it is told to restart the processes.
    store = dist.PrefixStore(f"noria-{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}", store)
    store.set(f"card-{rank}", card)
    cards = [store.get(f"card-{other}").decode() for other in range(size)]
    dist.init_process_group(backend_for(cards), store=store, rank=rank, world_size=size)
    atexit.register(_leave)


def _leave() -> None:
    # After an uncaught error NCCL would wait here for the others, who wait for this process.
    if dist.is_initialized() and not hasattr(sys, "last_value"):
        dist.destroy_process_group()
