"""NVIDIA's cards, through NVML."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import pynvml

from noria_core.nodes.records import Gpu
from noria_core.nodes.vendors import NOBODY, Exposure

_CONTROL_FILES = ("/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools")
# The driver's own bookkeeping belongs to no process, and would make an idle card look taken.
_OVERHEAD_MB = 128


class Nvidia:
    def devices(self) -> list[Gpu]:
        return [
            Gpu(number=number, model=pynvml.nvmlDeviceGetName(card), memory_mb=_memory(card)[0])
            for number, card in self._cards.items()
        ]

    def memory_by_process(self) -> dict[int, dict[int, int]]:
        found = {}
        for number, card in self._cards.items():
            with suppress(pynvml.NVMLError):
                named = _processes(card)
                rest = _memory(card)[1] - sum(named.values())
                found[number] = named | ({NOBODY: rest} if rest > _OVERHEAD_MB else {})
        return found

    def expose(self, numbers: Sequence[int]) -> Exposure:
        # NVML numbers the cards in bus order; CUDA does so only when told to.
        variables = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "CUDA_VISIBLE_DEVICES": ",".join(map(str, numbers))}
        cards = [self._cards[number] for number in numbers if number in self._cards]
        if not cards:
            return Exposure(variables=variables)
        return Exposure(
            variables=variables,
            files=(*_CONTROL_FILES, *(f"/dev/nvidia{pynvml.nvmlDeviceGetMinorNumber(c)}" for c in cards)),
            confined={"CUDA_VISIBLE_DEVICES": ",".join(map(pynvml.nvmlDeviceGetUUID, cards))},
            cdi=tuple(f"nvidia.com/gpu={number}" for number in numbers),
        )

    @cached_property
    def _cards(self) -> dict[int, Any]:
        """Those that answer. Without a driver there are none."""
        cards = {}
        with suppress(pynvml.NVMLError):
            pynvml.nvmlInit()
            for number in range(pynvml.nvmlDeviceGetCount()):
                with suppress(pynvml.NVMLError):
                    card = pynvml.nvmlDeviceGetHandleByIndex(number)
                    _memory(card)
                    cards[number] = card
        return cards


def _memory(card: Any) -> tuple[int, int]:
    """MB that processes can have, and MB that they hold. The first version counts the reserve as used."""
    memory = pynvml.nvmlDeviceGetMemoryInfo(card, version=pynvml.nvmlMemory_v2)
    usable = memory.total - memory.reserved
    return usable >> 20, max(0, usable - memory.free) >> 20


def _processes(card: Any) -> dict[int, int]:
    # A process that both computes and draws is in both lists, with the same figure.
    running = [
        *pynvml.nvmlDeviceGetComputeRunningProcesses(card),
        *pynvml.nvmlDeviceGetGraphicsRunningProcesses(card),
    ]
    return {each.pid: each.usedGpuMemory >> 20 for each in running if each.pid and each.usedGpuMemory}
