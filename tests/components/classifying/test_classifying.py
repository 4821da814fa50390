import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from noria_components.classifying import frozen, images, sounds
from noria_components.classifying.probing import probed
from noria_components.classifying.task import Task
from noria_components.embeddings import media, store
from noria_components.embeddings.encoders import THUMBNAILS
from noria_components.kinds.media import media_kind
from noria_components.labels.answers import of_class
from noria_components.neural.search import Search
from noria_components.runtime import InputError, load_model
from noria_components.runtime.spectrograms import log_mel
from noria_components.training.options import Options
from noria_components.training.records import Diagnostics, TrainingSpec
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal
from tests.embedded import PATTERNS, PITCHES, beep, class_samples, picture, tone, wav
from tests.sheets import scores_on

IMAGES, SOUNDS = "image-classification", "audio-classification"
SMALL = replace(THUMBNAILS, side=32)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(media, "THUMBNAILS", SMALL)
    monkeypatch.setattr(media, "PHOTOS", SMALL)
    monkeypatch.setattr(frozen, "_STARTS", frozen._STARTS[:1])
    monkeypatch.setattr(frozen, "head_folds", lambda rows: 2)
    monkeypatch.setattr("noria_components.training.plots.draw_plots", lambda *_: None)


@pytest.fixture
def pictures(tmp_path):
    return class_samples(tmp_path, {one: [picture(one, n) for n in range(16)] for one in PATTERNS}, tested=4)


def spec_for(kind, budget_s=20, **options):
    return TrainingSpec(
        target="label", kind=kind, inputs=("file",), budget_s=budget_s, options=Options(**options)
    )


@pytest.fixture
def train(tmp_path):
    def train(samples, spec):
        around = Surroundings(tmp_path / "checkpoint", tmp_path, lambda _: None)
        result = media_kind(spec.kind).train(samples, spec, tmp_path / "outputs", around)
        return result, load_model(tmp_path / "outputs/model")

    return train


def test_a_short_budget_gives_a_head_and_shows_the_file_with_the_wrong_label(train, pictures, tmp_path):
    pictures[0] = replace(pictures[0], marks=of_class("stripes"))
    result, model = train(pictures, spec := spec_for(IMAGES))
    assert {trial.algorithm for trial in result.trials} == {"linear"}
    assert "too short to fine-tune" in str(result.warnings)
    assert (result.test.values["accuracy"], result.baseline.values["roc_auc"]) == (7 / 8, 0.5)
    diagnostics = Diagnostics.model_validate_json((tmp_path / "outputs/diagnostics.json").read_bytes())
    assert diagnostics.confusion.counts == [[3, 0], [1, 4]]
    assert [(one.file, one.truth, one.answer) for one in diagnostics.mistakes] == [
        ("noise/0", "stripes", "noise")
    ]
    scores = scores_on(media_kind(IMAGES).evaluate(model, [one for one in pictures if one.is_test], spec))
    assert scores.value == result.test.value
    assert [one.name for one in model.manifest.pretrained] == [THUMBNAILS.name]
    with pytest.raises(Refusal, match="cannot be scored"):
        media_kind(SOUNDS).evaluate(model, pictures, spec_for(SOUNDS))


def test_a_threshold_decides_the_label(train, pictures):
    result, model = train(pictures, spec_for(IMAGES, metric="accuracy", positive="noise", threshold=1e-9))
    assert (result.test.metric, result.test.value, result.test.values["roc_auc"]) == ("accuracy", 0.5, 1)
    assert model.predict([{"file": picture("stripes", 99)}])[0]["label"] == "noise"


def test_a_set_too_large_for_the_budget_is_sampled_with_every_class(train, pictures, monkeypatch):
    monkeypatch.setattr(frozen, "_FIRST_FILES", 1)
    result, _ = train(pictures, spec_for(IMAGES, budget_s=0.01))
    assert "learnt from 8 of 24" in str(result.warnings)
    assert result.test.values["accuracy"] == 1


def test_without_weights_the_search_falls_back_and_a_named_head_is_refused(
    train, pictures, tmp_path, monkeypatch
):
    monkeypatch.setenv(store.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setitem(images.ARCHITECTURES, "resnet", images.Architecture("test_resnet", (32,)))
    with pytest.raises(Refusal, match="hf download"):
        train(pictures, spec_for(IMAGES, algorithms=["linear"]))
    result, model = train(pictures, spec_for(IMAGES, budget_s=0.01))
    assert ([one.algorithm for one in result.members], model.manifest.pretrained) == (["resnet"], ())
    for words in ("linear was left out", "resnet was left out", "starts from random weights"):
        assert words in str(result.warnings)


def test_a_named_network_starts_from_what_the_head_found_at_a_size_that_time_allows(train, pictures):
    result, model = train(pictures, spec_for(IMAGES, budget_s=0.01, algorithms=["resnet"]))
    (trial,) = result.trials
    assert (trial.algorithm, trial.params["side"], trial.params["mirror"]) == ("resnet", 64, True)
    assert [one.name for one in model.manifest.pretrained] == [THUMBNAILS.name]


def test_any_network_of_timm_is_trained_by_its_name(train, pictures, tmp_path, monkeypatch):
    monkeypatch.setenv(store.FOLDER_VARIABLE, str(tmp_path))
    result, model = train(pictures, spec_for(IMAGES, budget_s=0.01, algorithms=["test_vit"]))
    assert [trial.algorithm for trial in result.trials] == ["test_vit"]
    assert (model.manifest.preprocessing[0].encoder, model.manifest.preprocessing[0].side) == (
        "test_vit",
        160,
    )


def halves(first, second, seed, turned=False):
    noise = np.random.default_rng(seed).integers(0, 40, (32, 32, 3))
    pixels = (noise + np.repeat([first, second], 16, axis=0)).astype(np.uint8)
    Image.fromarray(pixels.transpose(1, 0, 2) if turned else pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


RED, BLUE = (200, 0, 0), (0, 0, 200)


@pytest.mark.parametrize(
    ("first", "second", "turned", "allowed"),
    [
        ((RED, RED), (BLUE, BLUE), False, ["mirror", "turns"]),
        ((RED, BLUE), (BLUE, RED), True, ["mirror"]),
        ((RED, BLUE), (BLUE, RED), False, []),
    ],
    ids=["colours", "top and bottom", "left and right"],
)
def test_flips_are_used_only_where_they_keep_the_class(tmp_path, first, second, turned, allowed):
    contents = {str(pair): [halves(*pair, n, turned) for n in range(20)] for pair in (first, second)}
    samples, spec = class_samples(tmp_path, contents), spec_for(IMAGES)
    task, search = (
        Task(samples, spec),
        Search(samples, spec, Surroundings(tmp_path, tmp_path, print), "log_loss"),
    )
    found = probed(frozen.Frozen(SMALL, task, search, tmp_path / "cache"), task)
    assert [name for name in ("mirror", "turns") if found[name]] == allowed


def test_sounds_are_classified_at_any_length_alone_as_in_a_batch(train, tmp_path):
    samples = class_samples(tmp_path, {one: [beep(one, n) for n in range(10)] for one in PITCHES}, tested=2)
    result, model = train(samples, spec_for(SOUNDS))
    assert (result.members[0].algorithm, result.test.values["accuracy"]) == ("speech-encoder", 1)
    high, low = (wav(np.tile(np.pad(tone(hertz), (0, 5600)), 3)) for hertz in PITCHES.values())
    sounds = [high, wav(tone(300, 0.4, 44_100), 44_100), low, wav(np.zeros(1))]
    answers = model.predict(rows := [{"file": one} for one in sounds])
    assert [one["label"] for one in answers[:3]] == ["high", "low", "low"]
    assert answers == [model.predict([row])[0] for row in rows]
    assert model.manifest.requirements == {"av", "numpy", "onnxruntime", "pydantic"}
    for cell, cause in ((picture("noise", 0), "not a whole WAV"), (str(samples[0].path), "is not a")):
        with pytest.raises(InputError, match=f"Row 2.*{cause}"):
            model.predict([rows[0], {"file": cell}])


def test_a_spectrogram_network_is_trained_by_its_name(train, tmp_path, monkeypatch):
    monkeypatch.setattr(sounds, "NETWORK", "test_resnet")
    monkeypatch.setenv(store.FOLDER_VARIABLE, str(tmp_path))
    samples = class_samples(tmp_path, {one: [beep(one, n) for n in range(5)] for one in PITCHES}, tested=1)
    result, model = train(samples, spec_for(SOUNDS, budget_s=0.01, algorithms=["spectrogram"]))
    assert [trial.algorithm for trial in result.trials] == ["spectrogram"]
    assert (model.manifest.takes, model.manifest.preprocessing[0].frames) == ("audio", 100)


def test_a_sound_is_varied_only_as_strongly_as_asked_and_silence_is_not_learnt_from():
    parts, rng = np.float32([np.zeros(8000), tone(440, 1)]), np.random.default_rng(0)
    assert all(np.array_equal(sounds.varied(parts, 0, rng), log_mel(parts[1])) for _ in range(5))
    varied = sounds.varied(parts, 1, rng)
    assert varied.shape == (80, 50)
    assert not np.allclose(varied, log_mel(parts[1]), atol=0.1)
