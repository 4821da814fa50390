"""NVML's answers are made up here, in its own structures, so that no GPU is needed."""

import pynvml
import pytest

from noria_core.nodes.nvidia import Nvidia
from noria_core.nodes.vendors import NOBODY

MB = 1 << 20


@pytest.fixture
def nvidia(monkeypatch, tmp_path):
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
    monkeypatch.setenv("PATH", str(tmp_path))
    return Nvidia()


def test_the_drivers_reserve_is_neither_offered_nor_counted_as_used(nvidia):
    assert [(gpu.number, gpu.memory_mb) for gpu in nvidia.devices()] == [(0, 8000), (1, 8000)]
    assert nvidia.memory_by_process() == {0: {}, 1: {77: 1000, NOBODY: 2000}}


def test_a_confined_process_knows_its_card_by_uuid_and_has_its_file(nvidia):
    shown = nvidia.expose([1])
    assert [each["CUDA_VISIBLE_DEVICES"] for each in (shown.variables, shown.confined)] == ["1", "GPU-1"]
    assert [file for file in shown.files if file[-1].isdigit()] == ["/dev/nvidia4"]
    assert nvidia.expose([]).files == ()


def failing(code):
    def call(*_):
        raise pynvml.NVMLError(code)

    return call


def test_without_minor_numbers_the_cards_share_the_file_of_wsl(nvidia, monkeypatch):
    monkeypatch.setattr(pynvml, "nvmlDeviceGetMinorNumber", failing(pynvml.NVML_ERROR_NOT_SUPPORTED))
    assert nvidia.expose([0, 1]).files.count("/dev/dxg") == 1


def test_a_missing_uvm_file_is_made_before_a_card_is_handed_out(nvidia, monkeypatch, tmp_path):
    monkeypatch.setattr("noria_core.nodes.nvidia._UVM", str(uvm := tmp_path / "uvm"))
    (tmp_path / "nvidia-modprobe").write_text(f'#!/bin/sh\necho "$@" >> {uvm}')
    (tmp_path / "nvidia-modprobe").chmod(0o755)
    for number in (0, 1):
        nvidia.expose([number])
    assert uvm.read_text() == "-u -c=0\n"


@pytest.mark.parametrize(("error", "logged"), [("DRIVER_NOT_LOADED", 0), ("LIB_RM_VERSION_MISMATCH", 1)])
def test_a_broken_driver_is_logged_and_a_missing_one_is_not(monkeypatch, caplog, error, logged):
    monkeypatch.setattr(pynvml, "nvmlInit", failing(getattr(pynvml, f"NVML_ERROR_{error}")))
    assert (Nvidia().devices(), len(caplog.messages)) == ([], logged)
