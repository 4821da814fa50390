import numpy as np
import onnxruntime
import pytest
import torch

from noria_components.embeddings.bert import read_bert
from noria_components.embeddings.bert_graph import bert_graph
from noria_components.texts.network import Network
from noria_core.errors import Refusal

TOKENS = [np.arange(length) % 40 for length in (30, 3, 11)]


def run(bert, batch, quantised=False):
    session = onnxruntime.InferenceSession(bert_graph(bert, quantised))
    return session.run(None, {"input": np.array(batch)})[0]


@pytest.mark.parametrize("family", ["bert", "mpnet"])
def test_torch_on_padded_texts_computes_what_the_graph_does_on_each_alone(publish, tmp_path, family):
    bert = read_bert(publish(tmp_path / "a", family), 64)
    expected, network = np.vstack([run(bert, [one]) for one in TOKENS]), Network(bert, TOKENS, 2, "cpu")
    with torch.no_grad():
        fresh, kept = (network.vectors(np.arange(3), network.upper_tensors()).numpy() for _ in range(2))
    assert fresh == pytest.approx(expected, abs=2e-4)
    assert kept == pytest.approx(expected, abs=1e-3)


def test_eight_bits_change_a_vector_little_and_its_batch_not_at_all(publish, tmp_path):
    bert, batch = read_bert(publish(tmp_path / "a"), 64), np.arange(36).reshape(3, 12)
    vectors = run(bert, batch, quantised=True)
    assert 0 < np.abs(vectors - run(bert, batch)).max() < 0.01
    assert vectors[:1] == pytest.approx(run(bert, batch[:1], quantised=True), abs=1e-5)


@pytest.mark.parametrize("file", ["model.safetensors", "config.json"])
def test_a_damaged_encoder_is_refused(publish, tmp_path, file):
    folder = publish(tmp_path / "a")
    (folder / file).write_bytes((folder / file).read_bytes()[:40])
    with pytest.raises(Refusal, match="cannot be read"):
        read_bert(folder, 64)
