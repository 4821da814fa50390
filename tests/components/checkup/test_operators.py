"""Back ends are compared by value, and one that is wrong, crashes or hangs is reported."""

import ctypes
import time
from contextlib import closing

import numpy as np
import pytest
import torch

from noria_components.checkup import operators
from noria_components.checkup.backends import OnnxProvider, Reference, TorchDevice
from noria_components.checkup.cases import FAMILIES
from noria_components.checkup.examiner import Examiner, Fault
from noria_components.checkup.findings import Check
from noria_components.checkup.providers import examine_providers
from noria_components.runtime import providers

CPUS = [TorchDevice("cpu"), OnnxProvider("cpu")]


def compare(backend, family):
    return operators.compare(backend, Check(subject=backend.name, name=family))


def altered(backend, change):
    class Altered:
        name, mend, judge = backend.name, backend.mend, backend.judge

        def compute(self, case):
            values = backend.compute(case)
            return None if values is None else change(values)

    return Altered()


@pytest.mark.parametrize("family", FAMILIES)
def test_the_cpu_passes_and_each_case_fails_when_it_is_a_thousandth_off(family):
    assert [compare(backend, family).outcome for backend in CPUS] == ["passed", "passed"]
    finding = compare(altered(CPUS[0], lambda values: values * 1.001), family)
    assert [
        case.name for case in FAMILIES[family] if f"{case.name}: it is off by" not in finding.detail
    ] == []
    assert (finding.outcome, finding.mend) == ("failed", CPUS[0].mend)


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda values: values * np.nan, "off by nan"),
        (lambda values: values.astype(np.float16), "off by"),
        (lambda values: values[:1], "its shape is (1, 48), and the reference gives (32, 48)"),
        (lambda values: values[99], "out of bounds"),
    ],
)
def test_a_wrong_answer_is_described(change, told):
    finding = compare(altered(CPUS[1], change), "linear")
    assert finding.outcome == "failed"
    assert told in finding.detail


def test_a_broken_kernel_of_torch_is_named_alone(monkeypatch):
    monkeypatch.setattr(torch.nn.functional, "gelu", torch.nn.functional.silu)
    (told,) = compare(CPUS[0], "activations").detail.split(";")
    assert told.startswith("Gelu: it is off by")


def test_dropout_that_drops_too_much_fails(monkeypatch):
    monkeypatch.setattr(
        torch.nn.functional, "dropout", lambda a, *_, **__: a * 1.25 * (torch.rand_like(a) > 0.5)
    )
    assert "training: it is off by" in compare(CPUS[0], "dropout").detail


def test_a_card_is_judged_by_the_cpu():
    assert [TorchDevice("cuda:1").judge, OnnxProvider("cuda").judge] == CPUS


def test_what_openvino_hands_back_is_told_apart():
    finding = compare(OnnxProvider("openvino"), "linear algebra")
    assert (finding.outcome, finding.on_cpu) == ("passed", ("determinant",))
    assert finding.detail.startswith("norm: ")


def test_a_provider_that_is_not_there_is_not_replaced_by_the_cpu():
    assert compare(OnnxProvider("npu"), "linear").outcome == "failed"


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_does_not_start_fails_only_if_someone_wants_it(monkeypatch):
    packages = {"cpu": "onnxruntime", "trt": "onnxruntime", "npu": "onnxruntime_ep_npu"}
    listed = [providers.Provider(name=k, full_name=k, devices=(), package=v) for k, v in packages.items()]
    monkeypatch.setattr(providers, "found", lambda: listed)
    monkeypatch.setattr(providers, "idle_plugins", lambda: {"a": "it does not load: no", "b": "no device"})

    class Here(Examiner):
        def ask(self, work):
            try:
                return work()
            except providers.Unavailable as error:
                raise Fault(error) from error

    assert {one.check: one.outcome for one in examine_providers(Here(), has_cards=True)} == {
        "cpu": "passed",
        "trt": "absent",
        "npu": "failed",
        "a": "failed",
        "b": "absent",
        "cuda": "absent",
    }


def test_the_checks_go_on_after_a_crash(monkeypatch):
    class Crashing(Reference):
        def compute(self, case):
            return ctypes.string_at(0) if case.name == "with bias" else np.ones(1)

    monkeypatch.setattr(operators, "FAMILIES", ["linear", "pooling"])
    with closing(Examiner()) as examiner:
        crashed, after = operators.examine_backend(examiner, Crashing())
    assert (crashed.outcome, crashed.detail) == ("failed", "it crashed its process with SIGSEGV(-11)")
    assert after.outcome == "passed"


def test_a_back_end_that_hangs_is_waited_for_once():
    class Hanging(Reference):
        def compute(self, case):
            time.sleep(3600)

    with closing(Examiner(patience_s=0.5)) as examiner:
        (finding,) = operators.examine_backend(examiner, Hanging())
    assert finding.outcome == "failed"
    assert finding.detail == "it gave no answer within 0.5 s, so its other operators were not tried"
