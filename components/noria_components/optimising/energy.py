"""The energy counters that this process can read: RAPL's for processors, and NVML's for NVIDIA's cards."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pynvml

POWERCAP = Path("/sys/class/powercap")
RAPL, NVML = "RAPL", "NVML"


@dataclass(frozen=True)
class Meter:
    kind: str
    read: Callable[[], int]
    joules_each: float
    wraps_at: int


@contextmanager
def metered(meters: Sequence[Meter], joules: dict[str, float]) -> Iterator[None]:
    """Adds up by kind. The block must be shorter than the minutes in which a counter goes round."""
    before = [meter.read() for meter in meters]
    yield
    for meter, start in zip(meters, before, strict=True):
        used = (meter.read() - start) % meter.wraps_at * meter.joules_each
        joules[meter.kind] = joules.get(meter.kind, 0) + used


def processor_meters(powercap: Path = POWERCAP) -> list[Meter]:
    """Packages and their memory. The other zones are parts of a package, or hold all of these."""
    meters = []
    for zone in sorted(powercap.glob("intel-rapl:*")):
        # Linux lets only root read the counters, unless the operator has opened them.
        with suppress(OSError, ValueError):
            if (zone / "name").read_text().startswith(("package", "dram")):
                read = partial(_number, zone / "energy_uj")
                read()
                meters.append(Meter(RAPL, read, 1e-6, _number(zone / "max_energy_range_uj") + 1))
    return meters


def card_meter() -> tuple[str | None, Meter | None]:
    """The name of the card that a model runs on, and its counter. Cards before Volta have none."""
    name = meter = None
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        name = pynvml.nvmlDeviceGetName(card := _first_card())
        read = partial(pynvml.nvmlDeviceGetTotalEnergyConsumption, card)
        read()
        meter = Meter(NVML, read, 1e-3, 2**64)
    return name, meter


def _first_card() -> Any:
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0].strip()
    if first.isdecimal():
        return pynvml.nvmlDeviceGetHandleByIndex(int(first))
    return pynvml.nvmlDeviceGetHandleByUUID(first)


def _number(file: Path) -> int:
    return int(file.read_text())
