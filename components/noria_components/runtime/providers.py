"""Finds the back ends that can run a network here. None of them is loaded until one is asked for."""

import functools
import os
import pkgutil
import re
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from pydantic import Field

from noria_core.errors import Refusal
from noria_core.records import Record

CPU, CUDA, OPENVINO = "cpu", "cuda", "openvino"

_PLUGIN = "onnxruntime_ep_"
_SUFFIX = "ExecutionProvider"
# ONNX Runtime ships with it, and it sends the inputs to an address that the graph names.
_REMOTE = "azure"
_NOISE = re.compile(
    r"Non-zero status code returned while running |Status Message: |"
    r"\[ONNXRuntimeError\] : \d+ : \w+ : |(Exception from |Check '[^']*' failed at )?\S+\.(cc|cpp|h):\d+:? "
    r"(([\w:*&<>]+ ){0,4}onnxruntime::[\w:<>]+\([^()]*\) (const )?)?"
)


class Unavailable(Refusal):
    """A provider is not installed, does not start, or cannot run this network."""


class Provider(Record):
    name: str
    full_name: str = Field(description="As ONNX Runtime calls it.")
    devices: tuple[str, ...] = Field(description="Such as `cpu`, `gpu` and `npu`, where it tells.")
    package: str = Field(description="The module that brings it.")


def runtime() -> Any:
    # A packaged model runs without Noria's own switches. ONNX Runtime reads this one when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def short_name(full_name: str) -> str:
    return full_name.removesuffix(_SUFFIX).lower()


def found() -> list[Provider]:
    """The CPU, the others that are built into ONNX Runtime, then those of other packages."""
    built_in = dict.fromkeys(
        sorted(runtime().get_available_providers(), key=lambda one: short_name(one) != CPU)
    )
    packages = dict.fromkeys(built_in, "onnxruntime") | _plugins()[0]
    providers = {
        short_name(name): Provider(
            name=short_name(name),
            full_name=name,
            devices=tuple(dict.fromkeys(one.device.type.name.lower() for one in devices_of(name))),
            package=package,
        )
        for name, package in packages.items()
    }
    if OPENVINO not in providers and find_spec(OPENVINO):
        providers[OPENVINO] = Provider(
            name=OPENVINO, full_name=f"OpenVINO{_SUFFIX}", devices=(CPU,), package=OPENVINO
        )
    return [provider for provider in providers.values() if provider.name != _REMOTE]


def idle_plugins() -> dict[str, str]:
    """The installed plugins that give no provider, each with the reason."""
    return _plugins()[1]


def require_provider(name: str) -> Provider:
    providers = {provider.name: provider for provider in found()}
    if short_name(name) not in providers:
        raise Unavailable(f'There is no provider "{name}" here. This machine has {", ".join(providers)}.')
    return providers[short_name(name)]


def devices_of(full_name: str) -> list[Any]:
    return [device for device in runtime().get_ep_devices() if device.ep_name == full_name]


@functools.cache
def _plugins() -> tuple[dict[str, str], dict[str, str]]:
    """A library registers once in a process. A broken one must not take the others with it."""
    packages: dict[str, str] = {}
    idle: dict[str, str] = {}
    for package in sorted(one.name for one in pkgutil.iter_modules() if one.name.startswith(_PLUGIN)):
        known = {device.ep_name for device in runtime().get_ep_devices()}
        try:
            runtime().register_execution_provider_library(package, import_module(package).get_library_path())
        except Exception as error:
            idle[package] = f"it does not load: {cause_of(error)}"
            continue
        added = [device.ep_name for device in runtime().get_ep_devices() if device.ep_name not in known]
        packages |= dict.fromkeys(added, package)
        if not added:
            idle[package] = "it finds no device that it supports"
    return packages, idle


def cause_of(error: BaseException) -> str:
    """A back end's message on one line, without its codes and the places in its source."""
    text = _NOISE.sub("", " ".join(str(error).split()))
    return (text if len(text) <= 400 else f"{text[:397]}...").strip(" .") or type(error).__name__
