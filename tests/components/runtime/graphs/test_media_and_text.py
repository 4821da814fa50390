import io

import av
import numpy as np
import pytest
import torch
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers
from torchvision import transforms

from noria_components.drift.detector import Detector
from noria_components.drift.sampling import Sample
from noria_components.runtime import InputError, TooManyPixels, videos
from noria_components.runtime.sounds import open_sound
from noria_components.runtime.spectrograms import log_mel, mel_filters
from noria_core.errors import Refusal
from tests.embedded import beep, tone, wav
from tests.graphs import CLIP_COLOURS, COLOURS, echo, graph, imported, png, video

RED, GREEN, BLUE = (250, 0, 0), (0, 250, 0), (0, 0, 250)


def fed(folder, port, signature, cell, **more):
    model = imported(folder / "m", echo(port), signature | {"gives": "raw"}, **more)
    return np.array(model.predict([{model.manifest.inputs[0].name: cell}])[0]["outputs"]["y"][0])


@pytest.mark.parametrize("size", [(61, 40), (33, 90)])
def test_a_crop_is_torchvisions(tmp_path, size):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 255, (*size, 3), np.uint8))
    mean, std = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    steps = [
        transforms.Resize(20),
        transforms.CenterCrop(16),
        transforms.ToTensor(),
        transforms.Normalize(mean, std),
    ]
    way = {"fit": "crop", "resize": 20, "divisor": 255, "mean": mean, "std": std}
    ours = fed(tmp_path, "float[N,3,16,16]", {"image": way}, png(image))
    assert ours == pytest.approx(transforms.Compose(steps)(image).numpy(), abs=1 / 255 / 0.22)


@pytest.mark.parametrize(
    ("port", "way", "expected"),
    [
        ("uint8[1,2,2,3]", {}, [[[10, 20, 30]] * 2] * 2),
        (
            "float[N,3,H,W]",
            {"size": [2, 1], "colours": "bgr", "divisor": 1, "mean": [1, 2, 3]},
            [[[29] * 2], [[18] * 2], [[7] * 2]],
        ),
        ("float[N,2,4]", {"divisor": 2}, [[9] * 4] * 2),
        ("float[N,4]", {"divisor": 1, "size": [2, 2]}, [18] * 4),
        ("uint8[N,1,4,2]", {"fit": "pad", "padding": 7}, [[[7, 7], [18, 18], [7, 7], [7, 7]]]),
    ],
)
def test_an_image_takes_the_layout_that_its_graph_has(tmp_path, port, way, expected):
    assert (
        fed(tmp_path, port, {"image": way}, png(Image.new("RGB", (8, 4), (10, 20, 30)))).tolist() == expected
    )


@pytest.mark.parametrize(
    ("port", "signature", "option"),
    [
        ("float[N,3,8,8]", {}, "image.divisor"),
        ("float[N,3,H,W]", {"image": {"divisor": 1}}, "image.size"),
        ("float[N,3,8,3]", {"image": {"divisor": 1}}, "image.channels"),
        ("float[N,3,8,8]", {"image": {"divisor": 1, "mean": [1, 2]}}, "image.mean"),
        ("float[N,T,3,8,8]", {"video": {"divisor": 1}}, "video.frames"),
        ("float[N,3,3,8,8]", {"video": {"divisor": 1}}, "video.time"),
        ("int64[N,L]", {"text": {}}, "tokenizer.json beside"),
    ],
)
def test_preprocessing_is_never_guessed(tmp_path, port, signature, option):
    with pytest.raises(Refusal, match=option):
        imported(tmp_path / "m", echo(port), signature, classes="abc")


def test_an_image_classifier_has_the_usual_kind(tmp_path):
    model = imported(tmp_path / "m", graph(COLOURS), {"image": {"divisor": 1}}, classes="rgb")
    rows = [{"file": png(Image.new("RGB", (9, 5), colour))} for colour in (BLUE, RED)]
    assert (model.manifest.kind, [one["label"] for one in model.predict(rows)]) == (
        "image-classification",
        ["b", "r"],
    )


def test_a_sound_is_resampled_and_ends_in_silence(tmp_path):
    heard = fed(tmp_path, "float[N,1,4000]", {"audio": {"rate": 4000}}, wav(tone(200, 0.5)))[0]
    assert heard[100:1900] == pytest.approx(tone(200, 0.5, 4000)[100:1900], abs=0.01)
    assert not heard[2000:].any()


def test_spectrograms_are_whispers_or_those_of_a_plain_stft(tmp_path):
    sound = wav(tone(440, 1, 16_000) + np.random.default_rng(0).normal(0, 0.01, 16_000), 16_000)
    whisper = {"rate": 16_000, "log_mel": {"log": "whisper"}}
    assert fed(tmp_path, "float[N,80,100]", {"audio": whisper}, sound) == pytest.approx(
        log_mel(open_sound(sound))
    )
    way = {"bands": 20, "window": 512, "hop": 256, "mels": "htk", "log": "db", "time": "first"}
    levels = fed(tmp_path, "float[N,T,20]", {"audio": {"rate": 16_000, "log_mel": way}}, sound)
    spectrum = torch.stft(
        torch.from_numpy(open_sound(sound)), 512, 256, window=torch.hann_window(512), return_complex=True
    )
    filters = mel_filters(16_000, 512, 20, 0, 8000, True)
    assert levels == pytest.approx(10 * np.log10(filters @ spectrum.abs().square().numpy()).T, abs=0.01)
    # 440 Hz is 550 mels, and the bands are 2840 / 21 mels apart.
    assert levels.mean(axis=0).argmax() == round(550 / (2840 / 21)) - 1


def test_the_sounds_of_an_imported_classifier_are_watched_for_drift(tmp_path):
    network = graph(
        "(float[N,4000] x) => (float[N,2] y) { y = MatMul(x, w) }", w=np.zeros((4000, 2), np.float32)
    )
    model = imported(tmp_path / "m", network, {"audio": {"rate": 8000}}, classes="ab")
    assert model.manifest.kind == "audio-classification"
    held, moved = ([{"file": beep(pitch, seed)} for seed in range(40)] for pitch in ("low", "high"))
    judged = Detector(tmp_path / "m", Sample(known=[], held=held, levels={})).judge(
        moved, model.predict(moved)
    )
    assert [one.aspect for one in judged.drifted] == ["spectrum"]


@pytest.mark.parametrize(("container", "codec"), [("mp4", "mpeg4"), ("webm", "libvpx"), ("avi", "mpeg4")])
def test_frames_are_spread_over_the_whole_video(tmp_path, container, codec):
    clip = video([RED] * 4 + [GREEN] * 4 + [BLUE] * 4, container, codec)
    frames = fed(tmp_path, "uint8[N,3,T,2,2]", {"video": {"frames": 3}}, clip)
    assert frames[:, :, 0, 0].argmax(axis=0).tolist() == [0, 1, 2]


def test_a_phones_video_is_turned_upright():
    with av.open(file := io.BytesIO(), "w", format="mp4") as out:
        stream = out.add_stream("mpeg4", rate=10, width=32, height=16)
        stream.set_display_rotation(-90)
        pixels = np.zeros((16, 32, 3), np.uint8)
        pixels[:, :16] = 255
        out.mux([*stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")), *stream.encode()])
    (frame,) = videos.frames_of(file.getvalue(), 1, np.asarray)
    assert frame.shape == (32, 16, 3)
    assert frame[:8].min() > 200


def test_what_is_no_video_or_too_long_is_refused(tmp_path, monkeypatch):
    model, clip = (
        imported(tmp_path / "m", graph(CLIP_COLOURS), {"video": {"divisor": 1}}, classes="rgb"),
        video([GREEN] * 2),
    )
    assert model.predict([{"file": clip}])[0]["label"] == "g"
    (tmp_path / "clip.mp4").write_bytes(clip)
    playlist = f"ffconcat version 1.0\nfile '{tmp_path}/clip.mp4'\n".encode()
    for bad in (clip[: len(clip) // 2], b"", wav(tone(200)), playlist):
        with pytest.raises(InputError, match="not a whole MP4"):
            model.predict([{"file": bad}])
    monkeypatch.setattr(videos, "MAX_REQUEST_PIXELS", 32 * 16 * 3)
    with pytest.raises(TooManyPixels):
        videos.check_total_pixels([clip, clip])
    monkeypatch.setattr(videos, "MAX_FRAMES", 1)
    with pytest.raises(TooManyPixels, match="more than 1 frames"):
        model.predict([{"file": clip}])


def test_a_tokenizer_travels_along_and_fills_a_fixed_length(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "[PAD]": 1, "good": 2, "bad": 3}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    network = graph(
        "(int64[N,3] attention_mask, int32[N,3] ids) => (int32[N,3] y, int64[N,3] z) "
        "{ y = Identity(ids) z = Identity(attention_mask) }"
    )
    model = imported(tmp_path / "m", network, tokenizer=tokenizer.to_str().encode())
    assert [
        one["outputs"] for one in model.predict([{"text": "bad good"}, {"text": "good " * 9}, {"text": None}])
    ] == [
        {"y": [[3, 2, 1]], "z": [[1, 1, 0]]},
        {"y": [[2, 2, 2]], "z": [[1, 1, 1]]},
        {"y": [[1, 1, 1]], "z": [[0, 0, 0]]},
    ]
    assert "tokenizers" in model.manifest.requirements
    with pytest.raises(Refusal, match=r"not a whole tokenizer\.json"):
        imported(tmp_path / "n", network, tokenizer=b"{")


def test_a_string_input_gets_the_text_itself(tmp_path):
    model = imported(
        tmp_path / "m", echo("string[N]"), {"text": {"column": "评论"}}, classes=["An example", "好"]
    )
    assert model.manifest.kind == "text-classification"
    assert model.predict([{"评论": "好"}])[0]["label"] == "好"
