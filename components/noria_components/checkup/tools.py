"""The driver, the devices, the compilers and the native libraries. Each check runs in an examiner."""

import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from importlib import import_module
from pathlib import Path

import psutil
import pynvml

from noria_components.checkup.findings import Check, Finding
from noria_core.extensions import extension_names, load_extension
from noria_core.nodes import cuda

# By module: the package that holds it.
LIBRARIES = {
    "scipy.linalg": "scipy",
    "pyarrow": "pyarrow",
    "lightgbm": "lightgbm",
    "xgboost": "xgboost",
    "av": "av",
    "cv2": "opencv-python",
    "onnxruntime": "onnxruntime",
    "torch": "torch",
    "torchvision": "torchvision",
}
_PCI = Path("/sys/bus/pci/devices")
_NVIDIA, _DISPLAY = "0x10de", "0x03"
_PROGRAM = '#include <cstdio>\nint main() { std::printf("%d", 6 * 7); }\n'
_KERNEL = "__global__ void twice(float *x) { x[threadIdx.x] *= 2; }\n"


def driver(check: Check, pci: Path = _PCI) -> Finding:
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError as error:
        if cuda.has_driver():
            return check.failed(
                f"NVIDIA's driver is loaded, but NVML says: {error}",
                "After an upgrade of the driver, restart the machine. A container needs --gpus all.",
            )
        if cards := [slot.name for slot in sorted(pci.glob("*")) if _is_nvidia_card(slot)]:
            return check.failed(
                f"the NVIDIA card at {', '.join(cards)} has no driver",
                "Install NVIDIA's driver and restart the machine, or set NORIA_GPUS=[] to do without.",
            )
        return check.absent("there is no NVIDIA card")
    major, minor = divmod(pynvml.nvmlSystemGetCudaDriverVersion() // 10, 100)
    return check.passed(f"NVIDIA {pynvml.nvmlSystemGetDriverVersion()}, for CUDA up to {major}.{minor}")


def _is_nvidia_card(slot: Path) -> bool:
    vendor, kind = ((slot / name).read_text(encoding="ascii") for name in ("vendor", "class"))
    return vendor.startswith(_NVIDIA) and kind.startswith(_DISPLAY)


def devices(check: Check) -> Finding:
    cards = [
        gpu for name in extension_names("vendors") for gpu in load_extension("vendors", name)().devices()
    ]
    memory_gib, cores = psutil.virtual_memory().total / 2**30, len(os.sched_getaffinity(0))
    named = [f"GPU {gpu.number}: {gpu.model} with {gpu.memory_mb / 1024:.0f} GiB" for gpu in cards]
    return check.passed(
        "; ".join([f"{cores} {platform.machine()} cores with {memory_gib:.0f} GiB", *(named or ["no GPU"])])
    )


def cuda_cards(check: Check) -> Finding:
    """PyTorch must be able to use every card that the driver has."""
    import torch

    pynvml.nvmlInit()
    count = pynvml.nvmlDeviceGetCount()
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None and not torch.cuda.device_count():
        return check.absent(f'CUDA_VISIBLE_DEVICES is "{visible}", which hides every card')
    torch.ones(1, device="cuda")
    if (usable := torch.cuda.device_count()) < count and visible is None:
        return check.failed(
            f"PyTorch can use {usable} of the driver's {count} cards",
            "Look for Xid errors in `dmesg`, and restart the machine. `noria node edit --set-aside` "
            "keeps jobs off a card.",
        )
    return check.passed(f"PyTorch is built for CUDA {torch.version.cuda}, and can use {usable} of {count}")


def compiler(check: Check) -> Finding:
    command = shlex.split(os.environ.get("CXX") or "c++")
    if not (os.environ.get("CXX") or shutil.which("c++")):
        return check.absent("torch.compile, and packages that have no wheel, need one: apt install g++")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "answer.cpp").write_text(_PROGRAM, encoding="ascii")
        _run([*command, "answer.cpp", "-o", "answer"], folder)
        if (printed := _run(["./answer"], folder)) != "42":
            raise ValueError(f'a program that prints 6 * 7 printed "{printed}"')
        return check.passed(_run([*command, "--version"], folder).partition("\n")[0])


def cuda_compiler(check: Check) -> Finding:
    if not shutil.which("nvcc"):
        return check.absent("only scripts that build CUDA kernels of their own need nvcc")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "twice.cu").write_text(_KERNEL, encoding="ascii")
        _run(["nvcc", "-c", "twice.cu"], folder)
        return check.passed(_run(["nvcc", "--version"], folder).splitlines()[-2])


def _run(words: list[str], folder: str) -> str:
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise ValueError(f"{words[0]} exited with status {done.returncode}. {done.stderr}")
    return done.stdout


def library(module: str, check: Check) -> Finding:
    import_module(module)
    return check.passed(import_module(module.partition(".")[0]).__version__)
