"""Which of ONNX Runtime's providers start here."""

from collections.abc import Generator
from functools import partial

from noria_components.checkup.backends import OnnxProvider
from noria_components.checkup.examiner import Examiner, Fault
from noria_components.checkup.findings import Check, Finding, Outcome
from noria_components.runtime import providers
from noria_components.runtime.providers import CPU, CUDA, Provider

_check = partial(Check, subject="back ends")


def examine_providers(examiner: Examiner, has_cards: bool) -> Generator[Finding, None, list[str]]:
    """Returns the names of those that start."""
    try:
        found, idle = examiner.ask(providers.found), examiner.ask(providers.idle_plugins)
    except Fault as fault:
        yield _check(name="providers").failed(str(fault), "Reinstall onnxruntime and its onnxruntime-ep-*.")
        return []
    starts = [_start(examiner, provider, has_cards) for provider in found]
    yield from starts
    for package, reason in idle.items():
        check, mend = _check(name=package), "Install its release for this ONNX Runtime, or uninstall it."
        yield check.failed(reason, mend) if "does not load" in reason else check.absent(reason)
    if has_cards and all(provider.name != CUDA for provider in found):
        yield _check(name=CUDA).absent("to serve on the cards, replace onnxruntime with onnxruntime-gpu")
    return [start.check for start in starts if start.outcome is Outcome.PASSED]


def _start(examiner: Examiner, provider: Provider, has_cards: bool) -> Finding:
    check, backend = _check(name=provider.name), OnnxProvider(provider.name)
    try:
        examiner.ask(backend.start)
    except Fault as fault:
        # A build of ONNX Runtime lists providers, such as TensorRT, whose libraries nobody has asked for.
        is_wanted = provider.package != "onnxruntime" or provider.name in (CPU, has_cards and CUDA)
        return check.failed(str(fault), backend.mend) if is_wanted else check.absent(str(fault))
    return check.passed(f"{provider.full_name} starts, from the package {provider.package}")
