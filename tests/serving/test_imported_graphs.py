import base64
import json
import struct

import pytest

from noria_components.agreement import agree
from tests.graphs import CLIP_COLOURS, echo, graph, imported, video

CELL = [[1, 2], [3, 4]]


@pytest.fixture(scope="module")
def folders(running_gateway):
    root = running_gateway.home.root
    imported(root / "clips", graph(CLIP_COLOURS), {"video": {"divisor": 1}}, classes="rgb")
    imported(root / "raw", echo("float[N,L,2]"), provider="acme")
    return {"clips": (1, {1: "clips"}, {"logging": {"sample": 1}}), "raw": (1, {1: "raw"})}


@pytest.fixture
def ask(gateway, folders):
    gateway.publish(**folders)

    def asked(name, path, **body):
        headers = {"Authorization": f"Bearer key-{name}"} | body.pop("headers", {})
        return gateway.client.request("POST" if body else "GET", path.format(name), headers=headers, **body)

    return asked


def test_videos_come_as_a_form_or_in_base64_and_are_logged(gateway, ask):
    red, blue = video([(250, 0, 0)] * 5), video([(0, 0, 250)] * 5, "webm", "libvpx")
    answer = gateway.predict("clips", files=[("file", red), ("file", blue)]).json()
    assert [one["label"] for one in answer["predictions"]] == ["r", "b"]
    assert [one.inputs["file"].suffix for one in gateway.logged("clips")] == [".mp4", ".mkv"]
    tensor = {"name": "file", "datatype": "BYTES", "shape": [1], "data": [base64.b64encode(blue).decode()]}
    assert ask("clips", "/v2/models/{}/infer", json={"inputs": [tensor]}).json()["outputs"][0]["data"] == [
        "b"
    ]
    assert gateway.predict("clips", files=[("file", red[:99])]).status_code == 422


def test_tensors_are_described_and_answered_in_every_dialect(gateway, ask):
    assert gateway.predict("raw", [{"x": CELL}]).json()["predictions"] == [{"outputs": {"y": [CELL]}}]
    described = ask("raw", "/v2/models/{}").json()
    assert described["inputs"] == [{"name": "x", "datatype": "FP32", "shape": [-1, -1, 2]}]
    assert described["outputs"] == [{"name": "y", "datatype": "FP32", "shape": [-1, -1, 2]}]
    schemas = ask("raw", "/v1/models/{}/openapi.json").json()["components"]["schemas"]
    assert schemas["Row"]["properties"]["x"]["anyOf"][0]["items"]["maxItems"] == 2
    assert schemas["Prediction"]["properties"]["outputs"]["required"] == ["y"]
    tensor = {"name": "x", "datatype": "FP32", "shape": [2, 1, 2]}
    for data in ([1, 2, 3, 4], [[[1, 2]], [[3, 4]]]):
        answer = ask("raw", "/v2/models/{}/infer", json={"inputs": [tensor | {"data": data}]}).json()
        assert answer["outputs"] == [tensor | {"name": "y", "data": [1, 2, 3, 4]}]
    assert ask("raw", "/v2/models/{}/infer", json={"inputs": [tensor | {"data": [1]}]}).status_code == 422


def test_binary_tensors_come_back_as_they_went(ask):
    block = struct.pack("<4f", 1, 2, 3, 4)
    tensor = {"name": "x", "datatype": "FP32", "shape": [1, 2, 2], "parameters": {"binary_data_size": 16}}
    head = json.dumps({"inputs": [tensor], "parameters": {"binary_data_output": True}}).encode()
    length = {"Inference-Header-Content-Length": str(len(head))}
    assert ask("raw", "/v2/models/{}/infer", content=head + block, headers=length).content.endswith(block)


def test_a_lane_says_that_it_fell_back(gateway, ask):
    assert gateway.predict("raw", [{"x": 0}]).is_success
    assert "Version 1 of raw: The model prefers acme, and fell back" in "".join(
        one.note for one in gateway.status().lanes
    )


def test_a_shadows_raw_outputs_agree_within_a_hundredth_of_the_largest():
    real = {"y": [100.0, 0.0, None], "n": [3]}
    others = [
        real | {"y": [99.5, 0.5, None]},
        real | {"y": [100.0, 2.0, None]},
        real | {"n": [4]},
        {"n": [3]},
    ]
    assert [agree(real, other) for other in others] == [True, False, False, False]
