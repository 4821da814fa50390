"""NVML's answers are made up here, in its own structures, so that no GPU is needed."""

import pynvml
import pytest

from noria_core.nodes.nvidia import Nvidia
from noria_core.nodes.vendors import NOBODY

MB = 1 << 20


@pytest.fixture
def nvidia(monkeypatch):
    """Card 0 is idle. On card 1, one process of two is named. Card 2 has fallen off the bus."""

    def memory(card, version):
        if card == 2:
            raise pynvml.NVMLError(pynvml.NVML_ERROR_GPU_IS_LOST)
        return pynvml.c_nvmlMemory_v2_t(total=8500 * MB, reserved=500 * MB, free=(7996, 5000)[card] * MB)

    def processes(card):
        return [pynvml.c_nvmlProcessInfo_t(pid=77, usedGpuMemory=1000 * MB)] * card

    answers = {
        "Init": lambda: None,
        "DeviceGetCount": lambda: 3,
        "DeviceGetHandleByIndex": lambda number: number,
        "DeviceGetName": lambda card: "NVIDIA T4",
        "DeviceGetUUID": lambda card: f"GPU-{card}",
        "DeviceGetMinorNumber": lambda card: 5 - card,
        "DeviceGetMemoryInfo": memory,
        "DeviceGetComputeRunningProcesses": processes,
        "DeviceGetGraphicsRunningProcesses": processes,
    }
    for name, answer in answers.items():
        monkeypatch.setattr(pynvml, f"nvml{name}", answer)
    return Nvidia()


def test_the_drivers_reserve_is_neither_offered_nor_counted_as_used(nvidia):
    assert [(gpu.number, gpu.memory_mb) for gpu in nvidia.devices()] == [(0, 8000), (1, 8000)]
    assert nvidia.memory_by_process() == {0: {}, 1: {77: 1000, NOBODY: 2000}}


def test_a_confined_process_knows_its_card_by_uuid_and_has_its_file(nvidia):
    shown = nvidia.expose([1])
    assert [each["CUDA_VISIBLE_DEVICES"] for each in (shown.variables, shown.confined)] == ["1", "GPU-1"]
    assert [file for file in shown.files if file[-1].isdigit()] == ["/dev/nvidia4"]
    assert nvidia.expose([]).files == ()
