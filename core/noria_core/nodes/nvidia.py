"""NVIDIA's cards, through NVML."""

import logging
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pynvml

from noria_core.nodes.records import Gpu
from noria_core.nodes.vendors import NOBODY, Exposure

_UVM = "/dev/nvidia-uvm"
_CONTROL_FILES = ("/dev/nvidiactl", _UVM, "/dev/nvidia-uvm-tools")
# The driver's own bookkeeping belongs to no process, and would make an idle card look taken.
_OVERHEAD_MB = 128
_NO_DRIVER = (pynvml.NVML_ERROR_LIBRARY_NOT_FOUND, pynvml.NVML_ERROR_DRIVER_NOT_LOADED)

_log = logging.getLogger(__name__)


class Nvidia:
    def __init__(self) -> None:
        self._told: set[tuple[str, int]] = set()

    def devices(self) -> list[Gpu]:
        return [
            Gpu(number=number, model=pynvml.nvmlDeviceGetName(card), memory_mb=_memory(card)[0])
            for number, card in self._cards.items()
        ]

    def memory_by_process(self) -> dict[int, dict[int, int]]:
        found = {}
        for number, card in self._cards.items():
            with self._logged(f"The memory of card {number} cannot be read"):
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
        _load_uvm()
        return Exposure(
            variables=variables,
            files=(*_CONTROL_FILES, *dict.fromkeys(map(_device_file, cards))),
            confined={"CUDA_VISIBLE_DEVICES": ",".join(map(pynvml.nvmlDeviceGetUUID, cards))},
            cdi=tuple(f"nvidia.com/gpu={number}" for number in numbers),
        )

    @cached_property
    def _cards(self) -> dict[int, Any]:
        """Those that answer. Without a driver there are none."""
        cards = {}
        with self._logged("No NVIDIA card is offered"):
            pynvml.nvmlInit()
            for number in range(pynvml.nvmlDeviceGetCount()):
                with self._logged(f"Card {number} is left out"):
                    card = pynvml.nvmlDeviceGetHandleByIndex(number)
                    _memory(card)
                    cards[number] = card
        return cards

    @contextmanager
    def _logged(self, effect: str) -> Iterator[None]:
        """Ends the block on an error of NVML's, and logs each once."""
        try:
            yield
        except pynvml.NVMLError as error:
            if error.value not in _NO_DRIVER and (effect, error.value) not in self._told:
                self._told.add((effect, error.value))
                _log.warning("%s, because NVML says: %s.", effect, error)


def _load_uvm() -> None:
    """CUDA makes this file on its first use after a boot, which it cannot do from a sandbox."""
    if not Path(_UVM).exists() and (modprobe := shutil.which("nvidia-modprobe")):
        subprocess.run([modprobe, "-u", "-c=0"], capture_output=True, check=False)


def _device_file(card: Any) -> str:
    try:
        return f"/dev/nvidia{pynvml.nvmlDeviceGetMinorNumber(card)}"
    except pynvml.NVMLError:
        # WSL2 has no minor numbers, and one file for all cards.
        return "/dev/dxg"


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
