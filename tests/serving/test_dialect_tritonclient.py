"""NVIDIA's own client against the real gateway."""

import base64
import json

import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from tests.serving.dialect_models import ROWS, classifier, png, write_colour_model
from tests.serving.models import AGE, CLASSES, JOINED, PLAN


def key(model="churn"):
    """A new dict each time, since the client writes its own headers into it."""
    return {"Authorization": f"Bearer key-{model}"}


@pytest.fixture
def client(gateway):
    write_colour_model(gateway.home.root / "colours")
    gateway.publish(churn=(1, {1: "classifier", 2: "plus-200"}), colours=(1, {1: "colours"}))
    with triton.InferenceServerClient(f"127.0.0.1:{gateway.port}") as client:
        yield client


def tensor(name, cells, binary=True):
    return triton.InferInput(name, cells.shape, np_to_triton_dtype(cells.dtype)).set_data_from_numpy(
        cells, binary
    )


def inputs(binary=True):
    """A tensor has no null, so a missing number is NaN and a missing text is empty."""
    ages = np.array([row[AGE] for row in ROWS], dtype=np.float32)
    texts = [
        tensor(name, np.array([row[name] or "" for row in ROWS], dtype=object), binary)
        for name in (JOINED, PLAN)
    ]
    return [*texts, tensor(AGE, ages[:, None])]


def test_health_and_metadata(client):
    assert client.is_server_live()
    assert client.is_server_ready()
    assert "binary_tensor_data" in client.get_server_metadata(key())["extensions"]
    assert client.is_model_ready("churn", headers=key())
    metadata = client.get_model_metadata("churn", headers=key())
    assert metadata["versions"] == ["1", "2"]
    assert [(one["name"], one["datatype"]) for one in metadata["inputs"]] == [
        (AGE, "FP64"),
        (PLAN, "BYTES"),
        (JOINED, "BYTES"),
    ]
    assert json.loads(metadata["outputs"][1]["parameters"]["classes"]) == list(CLASSES)
    assert client.get_model_metadata("churn", "2", key())["outputs"][0]["name"] == "value"


@pytest.mark.parametrize(
    ("binary", "compression"), [(True, None), (False, None), (True, "gzip"), (False, "deflate")]
)
def test_answers_are_the_runtimes(client, binary, compression):
    result = client.infer(
        "churn",
        inputs(binary),
        headers=key(),
        request_id="r1",
        request_compression_algorithm=compression,
        response_compression_algorithm=compression,
    )
    expected = classifier().predict(ROWS)
    assert [label.decode() for label in result.as_numpy("label")] == [one["label"] for one in expected]
    assert result.as_numpy("probabilities").tolist() == [
        list(one["probabilities"].values()) for one in expected
    ]
    assert (result.get_response()["id"], result.get_response()["model_version"]) == ("r1", "1")


def test_only_the_requested_outputs_come_each_in_its_form(client):
    outputs = [
        triton.InferRequestedOutput("contributions"),
        triton.InferRequestedOutput("label", binary_data=False),
    ]
    result = client.infer("churn", inputs(), outputs=outputs, headers=key())
    expected = classifier().explain(ROWS)
    assert result.as_numpy("probabilities") is None
    assert result.get_output("label")["data"] == [one["label"] for one in expected]
    assert result.as_numpy("contributions").tolist() == [
        list(one["explanation"]["contributions"].values()) for one in expected
    ]


def test_a_version_explains_its_values_on_request(client):
    result = client.infer("churn", inputs(), "2", headers=key(), parameters={"explain": True})
    assert min(result.as_numpy("value")) > 199
    assert result.as_numpy("baseline") + result.as_numpy("contributions").sum(axis=1) == pytest.approx(
        result.as_numpy("value")
    )


def test_an_image_is_its_file_or_base64(client):
    files = np.array([png("red"), base64.b64encode(png("blue"))], dtype=object)
    result = client.infer("colours", [tensor("file", files)], headers=key("colours"))
    assert result.as_numpy("label").tolist() == [b"red", b"blue"]


def test_a_refusal_reaches_the_caller_with_its_cause(client):
    with pytest.raises(InferenceServerException, match=f'422.*no input "{JOINED}"'):
        client.infer("churn", inputs()[1:], headers=key())
    with pytest.raises(InferenceServerException, match="401"):
        client.infer("churn", inputs())
