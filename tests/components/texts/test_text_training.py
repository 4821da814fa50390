import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from noria_components.algorithms.logistic import Head, softmax
from noria_components.embeddings.encoders import ENGLISH, LARGE_ENGLISH
from noria_components.embeddings.store import FOLDER_VARIABLE, encoder_files
from noria_components.embeddings.vectors import embed
from noria_components.runtime import InputError, load_model
from noria_components.runtime.embedding import Embedder
from noria_components.runtime.features import make_encoder
from noria_components.runtime.linear import Linear
from noria_components.tables.items import assign_items
from noria_components.tables.schema import TEXT_CLASSIFICATION, Column
from noria_components.tables.table import Table
from noria_components.texts import corpus, frozen, plan
from noria_components.texts.members import Learnt, assemble
from noria_components.texts.pace import Pace
from noria_components.texts.tfidf import tfidf
from noria_components.training import search, training
from noria_components.training.ensemble import Ensemble
from noria_components.training.records import TrainingSpec
from noria_core.errors import Refusal
from tests.embedded import messages

ODD = [{"message": text} for text in ("rain", "", None, 7, "你好 😀\ud800", "word " * 50_000)]


@pytest.fixture(autouse=True)
def encoders(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "encoders"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "encoders"


@pytest.fixture
def small(publish, encoders):
    publish(encoders / ENGLISH.name)


@pytest.fixture
def train(tmp_path, monkeypatch):
    """A count of trials ends the search, so that the machine's load cannot matter."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(plan, "head_folds", lambda rows: 2)
    monkeypatch.setattr(training, "draw_plots", lambda *_, **__: None)

    def train(frame=None, trials=1, time=None, **options):
        frame = messages() if frame is None else frame
        table = Table(frame, (Column(name="message", type="text"), Column(name="topic", type="category")))
        spec = TrainingSpec(
            target="topic",
            kind=TEXT_CLASSIFICATION,
            inputs=("message",),
            budget_s=600,
            time=time,
            cache=str(tmp_path / "vectors"),
            options=options,
        )
        monkeypatch.setattr(search, "_MOST_TRIALS", trials)
        items, folders = assign_items(table, "topic", ("message",)), {"checkpoint": tmp_path / "checkpoint"}
        result = training.train(table, items, spec, outputs=tmp_path, on_progress=lambda _: None, **folders)
        return result, load_model(tmp_path / "model")

    return train


def tried(result):
    return [trial.algorithm for trial in result.trials if trial.score is not None]


def test_every_algorithm_has_a_turn_and_a_missing_large_encoder_is_named(train, small):
    result, model = train(trials=5)
    assert tried(result) == ["ngrams", "embeddings", "combined", "kernel", "fine-tuned"]
    assert result.test.values["accuracy"] == 1
    assert f"A smaller encoder stands in. {FOLDER_VARIABLE} is set" in str(result.warnings)
    assert model.predict(ODD) == [model.predict([row])[0] for row in ODD]


def test_the_large_encoder_is_taken_where_it_fits(train, small, publish, encoders):
    publish(encoders / LARGE_ENGLISH.name, "mpnet")
    result, model = train(algorithms=["combined"])
    assert [step.step for step in model.manifest.preprocessing] == ["ngrams", "text-embedding"]
    assert (model.manifest.preprocessing[1].encoder, result.test.values["accuracy"]) == (
        LARGE_ENGLISH.name,
        1,
    )
    with pytest.raises(InputError, match=r'no column "message"\.'):
        model.predict([{}])


def test_a_kernel_finds_its_vector_behind_the_ngrams(train, small, monkeypatch):
    monkeypatch.setattr(
        training,
        "choose_ensemble",
        lambda trials, *_, **__: Ensemble(sorted(trials, key=lambda one: one.algorithm), [0.999, 0.001]),
    )
    result, model = train(trials=2, algorithms=["ngrams", "kernel"])
    assert [member.format for member in model.manifest.members] == ["kernel", "linear"]
    assert result.test.values["accuracy"] > 0.9
    assert model.predict(ODD) == [model.predict([row])[0] for row in ODD]


def test_fine_tuning_changes_the_encoder_that_the_model_holds(train, small, tmp_path):
    result, model = train(algorithms=["fine-tuned"])
    (step,) = model.manifest.preprocessing
    files = {name: (tmp_path / "model" / name).read_bytes() for name in model.manifest.files}
    before, after = Embedder(ENGLISH.step("message"), encoder_files(ENGLISH)), Embedder(step, files)
    assert 1e-3 < np.abs(np.subtract(before("is it sunny"), after("is it sunny"))).max() < 0.3
    assert result.test.values["accuracy"] > 0.9


def test_without_an_encoder_ngrams_are_the_model_and_need_only_numpy(train, tmp_path):
    result, model = train(trials=2)
    assert (tried(result), result.test.values["accuracy"]) == (["ngrams"] * 2, 1)
    assert "n-grams alone" in str(result.warnings)
    assert f"hf download {ENGLISH.name}" in str(result.warnings)
    assert model.manifest.requirements == {"numpy", "pydantic"}
    script = (
        "import sys; from noria_components.runtime import load_model; load_model(sys.argv[1]); "
        "print(*{'onnxruntime', 'pandas', 'scipy', 'tokenizers'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"]).strip()


@pytest.mark.parametrize("name", ["embeddings", "fine-tuned"])
def test_a_search_that_must_have_an_encoder_is_refused_without_one(train, name):
    with pytest.raises(Refusal, match="hf download"):
        train(algorithms=[name])


@pytest.mark.parametrize(
    ("pace", "options", "cause"),
    [(Pace(10, 0, 1, 0), {}, "a budget of about"), (Pace(0, 0, 5000, 0), {"latency_ms": 2}, "5 ms a row")],
)
def test_a_slow_encoder_is_left_out_with_the_reason(train, small, monkeypatch, pace, options, cause):
    monkeypatch.setattr(frozen, "measure_pace", lambda *_: pace)
    result, model = train(trials=2, **options)
    assert (set(tried(result)), model.manifest.embeds) == ({"ngrams"}, False)
    assert cause in str(result.warnings)


def test_cached_vectors_bring_the_large_encoder_within_the_budget(
    train, small, publish, encoders, tmp_path, monkeypatch
):
    publish(encoders / LARGE_ENGLISH.name, "mpnet")
    embed(
        messages()["message"].tolist(),
        LARGE_ENGLISH.step("a"),
        encoder_files(LARGE_ENGLISH),
        tmp_path / "vectors",
    )
    for name in ("guess_pace", "measure_pace"):
        monkeypatch.setattr(frozen, name, lambda *_: Pace(10, 0, 1, 0))
    assert train(algorithms=["embeddings"])[1].manifest.preprocessing[0].encoder == LARGE_ENGLISH.name


def test_a_resumed_search_keeps_its_encoder(train, small, publish, encoders):
    train(algorithms=["embeddings"])
    publish(encoders / LARGE_ENGLISH.name, "mpnet")
    result, model = train(trials=2, algorithms=["embeddings"])
    assert (len(tried(result)), [step.encoder for step in model.manifest.preprocessing]) == (
        2,
        [ENGLISH.name],
    )


def test_two_chinese_classes_follow_the_threshold(train):
    words = {"卡": ("银行卡丢了", "信用卡被盗"), "天气": ("明天下雨吗", "今天很冷")}
    rows = [(f"第{n}条{text}", topic) for topic, texts in words.items() for text in texts for n in range(30)]
    frame = pd.DataFrame(rows, columns=["message", "topic"])
    _, model = train(frame, algorithms=["ngrams"], positive="天气", threshold=1e-9)
    (answer,) = model.predict([{"message": "我的卡丢了"}])
    assert (answer["label"], answer["probabilities"]["卡"] > 0.5) == ("天气", True)


def test_too_many_texts_are_sampled_without_losing_a_rare_class_or_a_stretch_of_time(train, monkeypatch):
    monkeypatch.setattr(corpus, "_MOST_CHARACTERS", 12_000)
    frame = messages().sample(frac=1, random_state=0, ignore_index=True)
    frame.loc[:2, ["message", "topic"]] = [[f"zebra {n}", "rare"] for n in range(3)]
    frame["day"] = pd.date_range("2024-01-01", periods=len(frame))
    result, model = train(frame, time="day", algorithms=["ngrams"])
    assert f"of {result.train_rows} texts" in str(result.warnings)
    assert model.predict([{"message": "zebra 0"}])[0]["label"] == "rare"


@pytest.mark.parametrize("classes", [2, 3])
def test_the_assembled_model_gives_the_blend_of_its_members(small, classes):
    random, text = np.random.default_rng(0), "is it sunny"
    vocabulary, matrix = tfidf([text, "order a pizza"], classes)
    vector = np.array(Embedder(ENGLISH.step("a"), encoder_files(ENGLISH))(text))
    members, shares, factors, expected = [], (0.5, 0.3, 0.2), (0.7, 1.0, 2.0), 0
    for ngrams, width, share, factor in zip((1, 1, 0), (0, 32, 32), shares, factors, strict=True):
        table = random.normal(size=(matrix.shape[1], classes))
        head = Head(random.normal(size=(width, classes)), random.normal(size=classes))
        members.append(Learnt(head, table if ngrams else None, ENGLISH if width else None).weights(factor, 0))
        expected += share * factor * (ngrams * matrix[[0]] @ table + head.logits(vector[None, :width]))
    steps, written = assemble("a", vocabulary, members, shares)
    features = np.hstack([make_encoder(one.step, one.files, frozenset())(text) for one in steps])
    raw = [one.output.apply(np.array([Linear(one.content)(features, 1)])) for one in written]
    logits = np.pad(np.average(raw, 0, shares), ((0, 0), (int(classes == 2), 0)))
    assert softmax(logits) == pytest.approx(softmax(expected), abs=1e-3)
