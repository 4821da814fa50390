import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from noria_components.runtime import providers
from noria_components.runtime.providers import Unavailable, found
from noria_components.runtime.sessions import open_on, provider_of
from tests.graphs import echo, graph, imported

WEIGHTS = np.random.default_rng(0).random((64, 64), np.float32)
PRODUCT = graph("(float[N,64] x) => (float[N,64] y) { y = MatMul(x, w) }", w=WEIGHTS)


def test_the_cpu_comes_first_and_no_remote_provider_is_offered():
    names = [one.name for one in found()]
    assert names[0] == "cpu"
    assert "openvino" in names
    with pytest.raises(Unavailable, match=r'no provider "azure" here\. This machine has cpu'):
        open_on("azure", PRODUCT)


def test_a_plugin_that_does_not_load_is_named_and_harms_no_other(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime_ep_acme.py").write_text("def get_library_path(): return __file__")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(providers, "_plugins", providers._plugins.__wrapped__)
    assert providers.idle_plugins()["onnxruntime_ep_acme"].startswith("it does not load")
    assert found()[0].name == "cpu"


def test_openvino_keeps_full_precision_and_threads_may_share_it():
    session, rows = open_on("openvino", PRODUCT), np.random.default_rng(1).random((32, 1, 64), np.float32)
    with ThreadPoolExecutor(4) as threads:
        given = np.array(list(threads.map(lambda row: session.run(None, {"x": row})[0], rows)))
    assert provider_of(session) == "openvino"
    assert given == pytest.approx(rows @ WEIGHTS, rel=1e-5)


@pytest.mark.parametrize(
    ("preferred", "network", "used", "why"),
    [
        ("openvino", PRODUCT, "openvino", None),
        ("openvino", echo("double[N,2]"), "cpu", "tensor(double)"),
        ("openvino", graph("(float[N,2,2] x) => (float[N] y) { y = Det(x) }"), "cpu", "Det"),
        ("cuda", PRODUCT, "cpu", "no GPU memory"),
        ("acme", PRODUCT, "cpu", 'no provider "acme"'),
    ],
    ids=range(5),
)
def test_a_model_gets_the_provider_that_it_prefers_or_says_why_not(tmp_path, preferred, network, used, why):
    model = imported(tmp_path / "m", network, provider=preferred)
    assert model.provider == used
    assert why in model.fallback if why else model.fallback is None


def test_no_provider_is_loaded_unasked_and_openvino_reports_no_usage(tmp_path):
    imported(tmp_path / "plain", PRODUCT)
    imported(tmp_path / "intel", PRODUCT, provider="openvino")
    script = """
import sys
from noria_components.runtime import load_model
loaded = lambda *starts: [name for name, module in sys.modules.items() if module and name.startswith(starts)]
load_model("plain")
assert not loaded("openvino", "onnxruntime_ep", "onnx.", "PIL", "av.", "tokenizers")
assert load_model("intel").provider == "openvino"
assert not loaded("openvino_telemetry", "openvino.tools.ovc")
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
