"""What this machine offers to jobs."""

import logging
import os
import shutil

import psutil

from noria_core.errors import Refusal
from noria_core.extensions import extension_names, load_extension
from noria_core.nodes.records import Gpu, Offer
from noria_core.settings import DeclaredGpu, Settings

# The services themselves need the rest.
_SHARE = 0.8

_log = logging.getLogger(__name__)


def discover(settings: Settings) -> Offer:
    home = settings.paths.root
    disk = shutil.disk_usage(next(folder for folder in (home, *home.parents) if folder.exists()))
    return Offer(
        cpus=settings.cpus or len(os.sched_getaffinity(0)),
        memory_mb=settings.memory_mb or int(psutil.virtual_memory().total * _SHARE) >> 20,
        disk_mb=settings.disk_mb or min(int(disk.free * _SHARE) >> 20, 2**31 - 1),
        gpus=_found() if settings.gpus is None else _declared(settings.gpus),
    )


def _declared(gpus: list[DeclaredGpu]) -> tuple[Gpu, ...]:
    vendors = extension_names("vendors") if gpus else []
    if unknown := {gpu.vendor for gpu in gpus} - set(vendors):
        raise Refusal(
            f'The setting "gpus" names the vendor "{min(unknown)}", which no plugin provides. '
            f"Install one, or choose from: {', '.join(vendors)}."
        )
    return tuple(Gpu(number=number, **gpu.model_dump()) for number, gpu in enumerate(gpus))


def _found() -> tuple[Gpu, ...]:
    gpus: dict[int, Gpu] = {}
    for vendor in extension_names("vendors"):
        for gpu in load_extension("vendors", vendor)().devices():
            if gpu.number in gpus:
                _log.warning("Card %d of %s is left out: another vendor has that number.", gpu.number, vendor)
            else:
                gpus[gpu.number] = gpu.model_copy(update={"vendor": vendor})
    return tuple(gpus.values())
