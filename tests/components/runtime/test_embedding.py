import pytest

from noria_components.embeddings.encoders import ENGLISH
from noria_components.embeddings.store import encoder_files
from noria_components.runtime import load_model
from noria_components.runtime.embedding import Embedder
from noria_components.runtime.sessions import providers
from tests.serving.dialect_models import COLOURS, png, write_colour_model

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def test_cuda_is_asked_for_only_where_it_is_offered_and_granted():
    (first, options), (second, _) = providers([CUDA, CPU], 512)
    assert (first, options["gpu_mem_limit"], second) == (CUDA, 512 * 2**20, CPU)
    assert providers([CUDA, CPU], 0) == providers([CPU], 512) == [(CPU, {})]


def test_a_model_that_is_granted_a_gpu_answers_without_one(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    model = load_model(write_colour_model(tmp_path), gpu_memory_mb=512)
    assert not model.on_gpu
    assert tuple(one["label"] for one in model.predict([{"file": png(name)} for name in COLOURS])) == COLOURS


def test_texts_keep_their_order_in_batches_and_their_bits_alone():
    embedder = Embedder(ENGLISH.step("text"), encoder_files(ENGLISH))
    texts = ["a red car", "more words than the others", "a big dog", "", "an old hat"]
    prepared, alone = [embedder.prepare(text) for text in texts], [embedder(text) for text in texts]
    assert embedder.embed(prepared, 1).tolist() == alone
    assert embedder.embed(prepared, 2).tolist() == [pytest.approx(vector, abs=1e-5) for vector in alone]
