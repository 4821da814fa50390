"""The driver, the compiler, the libraries and the all-reduce, each broken in turn."""

from contextlib import closing
from functools import partial

import pynvml
import pytest

from noria_components.checkup import collectives, tools
from noria_components.checkup.examiner import Examiner
from noria_components.checkup.findings import Check
from noria_core.nodes import cuda

CHECK = Check(subject="machine", name="check")


@pytest.fixture
def nvml_fails(monkeypatch):
    def start():
        raise pynvml.NVMLError(pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH)

    monkeypatch.setattr(pynvml, "nvmlInit", start)


@pytest.mark.parametrize(
    ("vendor", "kind", "loaded", "outcome", "told"),
    [
        ("0x8086", "0x030000", False, "absent", "no NVIDIA card"),
        ("0x10de", "0x040300", False, "absent", "no NVIDIA card"),
        ("0x10de", "0x030200", False, "failed", "at 0000:3b:00.0 has no driver"),
        ("0x10de", "0x030200", True, "failed", "mismatch"),
    ],
)
def test_only_a_card_needs_a_driver(tmp_path, monkeypatch, nvml_fails, vendor, kind, loaded, outcome, told):
    (slot := tmp_path / "0000:3b:00.0").mkdir()
    (slot / "vendor").write_text(f"{vendor}\n")
    (slot / "class").write_text(f"{kind}\n")
    monkeypatch.setattr(cuda, "has_driver", lambda: loaded)
    finding = tools.driver(CHECK, tmp_path)
    assert finding.outcome == outcome
    assert told in finding.detail


def test_a_compiler_may_be_missing_but_not_broken(monkeypatch, tmp_path):
    monkeypatch.setenv("CXX", "false")
    with pytest.raises(ValueError, match="false exited with status 1"):
        tools.compiler(CHECK)
    monkeypatch.delenv("CXX")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert tools.compiler(CHECK).outcome == "absent"


def test_a_library_that_does_not_load_is_reported_and_its_output_is_kept_out(tmp_path, monkeypatch, capfd):
    (tmp_path / "needy.py").write_text("import ctypes; print('hi', flush=True); ctypes.CDLL('libgone.so.1')")
    monkeypatch.syspath_prepend(tmp_path)
    with closing(Examiner()) as examiner:
        finding = examiner.examine(CHECK, partial(tools.library, "needy"), "Install it.")
    assert (finding.outcome, finding.mend, capfd.readouterr().out) == ("failed", "Install it.", "")
    assert "libgone.so.1" in finding.detail


@pytest.mark.parametrize(
    ("cards", "more"),
    [
        ([], []),
        (["cuda:0"], [("gloo", ["cuda:0", "cuda:0"]), ("nccl", ["cuda:0"])]),
        (["cuda:0", "cuda:1"], [("nccl", ["cuda:0", "cuda:1"])]),
    ],
)
def test_nccl_gets_a_card_for_each_process(cards, more):
    assert collectives.groups(["cpu", *cards]) == [("gloo", ["cpu", "cpu"]), *more]


def test_an_all_reduce_passes_and_then_fails_when_one_process_sends_other_values():
    def spoil():
        import torch.distributed as dist

        right = dist.all_reduce
        dist.all_reduce = lambda values: right(values.clamp_(min=4))

    with closing(Examiner(patience_s=600)) as examiner:
        assert collectives.all_reduce(examiner, "gloo", ["cpu", "cpu"]).outcome == "passed"
        examiner.ask(spoil)
        finding = collectives.all_reduce(examiner, "gloo", ["cpu", "cpu"])
    assert (finding.outcome, finding.detail) == ("failed", "on cpu and cpu, 3 of 65,536 sums are wrong")
