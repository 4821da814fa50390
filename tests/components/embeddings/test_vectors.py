import os
import subprocess
import sys

import pytest

from noria_components.embeddings import vectors
from noria_components.embeddings.encoders import ENGLISH
from noria_components.embeddings.store import FOLDER_VARIABLE, encoder_files, exported
from noria_components.runtime.embedding import Embedder
from noria_core.errors import Refusal

STEP = ENGLISH.step("text")
TEXTS = ["a red car", "a big dog", "", "a red car", "rather more words than the others"]


@pytest.fixture(scope="module")
def files():
    return encoder_files(ENGLISH)


def test_training_sees_the_vectors_that_the_runtime_computes(files, tmp_path):
    alone = Embedder(STEP, files)
    for text, vector in zip(TEXTS, vectors.embed(TEXTS, STEP, files, tmp_path), strict=True):
        assert vector == pytest.approx(alone(text), abs=1e-5)


def test_the_graph_computes_what_transformers_does_from_the_same_weights(files):
    assert Embedder(STEP, files)("a red car")[:4] == pytest.approx(
        [-0.0401, 0.0325, -0.0595, 0.0584], abs=2e-4
    )


def test_a_text_is_embedded_once_unless_its_cache_is_damaged(files, tmp_path, monkeypatch):
    first = vectors.embed(TEXTS, STEP, files, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(vectors, "Embedder", None)
        assert (vectors.embed(TEXTS[::-1], ENGLISH.step("other"), files, tmp_path) == first[::-1]).all()
    (stored,) = tmp_path.rglob("*.npz")
    stored.write_bytes(stored.read_bytes()[:500])
    assert (vectors.embed(TEXTS, STEP, files, tmp_path) == first).all()


def test_an_interrupted_run_keeps_what_it_has_embedded(files, tmp_path):
    def interrupt():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        vectors.embed(TEXTS, STEP, files, tmp_path, interrupt)
    resumed, afresh = [], []
    vectors.embed(TEXTS, STEP, files, tmp_path, lambda: resumed.append(1))
    vectors.embed(TEXTS, STEP, files, tmp_path / "other", lambda: afresh.append(1))
    assert len(resumed) == len(afresh) - 1


def test_a_folder_without_the_encoder_says_how_to_fill_it(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(Refusal, match=f"hf download {ENGLISH.name}"):
        exported(ENGLISH)


def test_a_failed_download_names_the_encoder_and_the_ways_out(tmp_path):
    script = "from noria_components.embeddings import encoders, store; store.exported(encoders.ENGLISH)"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | offline, capture_output=True, text=True
    )
    last = run.stderr.splitlines()[-1]
    assert f"Refusal: The pretrained encoder {ENGLISH.name} could not be downloaded" in last
    assert FOLDER_VARIABLE in last
