"""Every check of the machine, in order."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial

from noria_components.checkup import backends, collectives, tools
from noria_components.checkup.examiner import Examiner, Fault
from noria_components.checkup.findings import Check, Finding, Outcome
from noria_components.checkup.operators import examine_backend
from noria_components.checkup.providers import examine_providers

_DRIVER = "Restart the machine, and reinstall the card's driver if that does not help."
_TORCH_BUILD = "Install a CUDA build of PyTorch that suits the driver, and see that /dev/nvidia-uvm exists."
_COMPILER = "Reinstall g++, or set CXX to a compiler that works. TMPDIR must let programs run."
_NVCC = "Install a CUDA toolkit that supports this g++, or take nvcc off the PATH."


def examine_machine(*, expects_gpus: bool = True) -> Iterator[Finding]:
    with closing(Examiner()) as examiner:
        has_cards = yield from _tools(examiner, expects_gpus)
        for module, package in tools.LIBRARIES.items():
            mend = f"If it names a missing .so file, install that system library. Or reinstall {package}."
            check = Check(subject="libraries", name=package)
            yield examiner.examine(check, partial(tools.library, module), mend)
        devices = yield from _devices(examiner)
        providers = yield from examine_providers(examiner, has_cards)
        for device in devices:
            yield from examine_backend(examiner, backends.TorchDevice(device))
        for provider in providers:
            yield from examine_backend(examiner, backends.OnnxProvider(provider))
        for library, members in collectives.groups(devices) if devices else ():
            yield collectives.all_reduce(examiner, library, members)


def _tools(examiner: Examiner, expects_gpus: bool) -> Generator[Finding, None, bool]:
    """Returns whether NVIDIA's driver works."""

    def examine(name: str, work: Callable[[Check], Finding], mend: str) -> Finding:
        return examiner.examine(Check(subject="machine", name=name), work, mend)

    unused = Check(subject="machine", name="driver").absent('the setting "gpus" is empty')
    yield (driver := examine("driver", tools.driver, _DRIVER) if expects_gpus else unused)
    yield examine("devices", tools.devices, _DRIVER)
    yield examine("compiler", tools.compiler, _COMPILER)
    if has_cards := driver.outcome is Outcome.PASSED:
        yield examine("CUDA", tools.cuda_cards, _TORCH_BUILD)
        yield examine("CUDA compiler", tools.cuda_compiler, _NVCC)
    return has_cards


def _devices(examiner: Examiner) -> Generator[Finding, None, list[str]]:
    check = Check(subject="back ends", name="torch")
    try:
        devices = examiner.ask(backends.torch_devices)
    except Fault as fault:
        yield check.failed(str(fault), "Reinstall torch. Its operators cannot be checked until then.")
        return []
    yield check.passed(f"it computes on {', '.join(devices)}")
    return devices
