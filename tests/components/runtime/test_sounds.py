import base64
import io
import socket

import av
import numpy as np
import pytest

from noria_components.runtime import InputError, sounds
from noria_components.runtime.sounds import EXAMPLE_SOUND, RATE, check_total_seconds, open_sound
from noria_components.runtime.spectrograms import BANDS, MOST_WINDOWS, log_mel, loudest_parts, windows
from tests.embedded import tone, wav


def encoded(container, codec, rate=48_000, layout="stereo"):
    with av.open(file := io.BytesIO(), "w", container) as output:
        stream = output.add_stream(codec, rate, layout=layout)
        samples = np.repeat(tone(440, 1, rate), stream.layout.nb_channels)[None].astype(np.float32)
        frame = av.AudioFrame.from_ndarray(samples, "flt", layout)
        frame.sample_rate, frame.pts = rate, 0
        output.mux([*stream.encode(frame), *stream.encode()])
    return file.getvalue()


def pitch_and_level(samples):
    middle = samples[RATE // 4 : RATE * 3 // 4]
    return 2 * np.abs(np.fft.rfft(middle)).argmax(), middle.std() * 2**0.5


@pytest.mark.parametrize(
    "form",
    [
        ("wav", "pcm_u8", 8000, "mono"),
        ("wav", "pcm_mulaw", 8000, "mono"),
        ("wav", "pcm_s24le", 96_000, "5.1"),
        ("wav", "pcm_f32le", RATE, "mono"),
        ("mp3", "libmp3lame", 44_100),
        ("flac", "flac", 22_050),
        ("ogg", "flac"),
        ("opus", "libopus"),
        ("ipod", "aac"),
        ("adts", "aac"),
    ],
    ids=str,
)
def test_every_format_gives_the_same_tone_from_bytes_and_from_a_file(form, tmp_path):
    (file := tmp_path / "no-suffix").write_bytes(encoded(*form))
    samples = open_sound(file)
    assert pitch_and_level(samples) == (440, pytest.approx(0.5, abs=0.04))
    assert len(samples) == pytest.approx(RATE, rel=0.06)
    assert np.array_equal(samples, open_sound(file.read_bytes()))


def test_channels_without_a_layout_are_averaged():
    channels = np.column_stack([tone(440, 1)] * 5 + [np.zeros(8000)] * 5)
    assert pitch_and_level(open_sound(wav(channels))) == (440, pytest.approx(0.25, abs=0.01))


def test_files_that_were_joined_are_read_to_their_end():
    joined = encoded("mp3", "libmp3lame", 44_100) + encoded("mp3", "libmp3lame", 44_100, "mono") + b"TAG junk"
    assert len(open_sound(joined)) == pytest.approx(2 * RATE, rel=0.1)


def test_samples_that_are_no_numbers_do_not_reach_the_network():
    content = encoded("wav", "pcm_f32le", RATE, "mono")[:-12] + np.float32([np.nan, np.inf, -1e30]).tobytes()
    assert open_sound(content)[-3:].tolist() == [0, 1, -1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a whole"),
        (b"just some text", "not a whole"),
        (wav(tone(440))[:30], "not a whole"),
        (wav(np.zeros(0)), "holds no sound"),
        (wav(np.zeros(4000), rate=1), "longer than 300 s"),
        (wav(tone(440), rate=10**6), "sample rate"),
        (encoded("matroska", "flac"), "not a whole"),
    ],
    ids=range(7),
)
def test_what_cannot_be_heard_is_named(content, cause):
    with pytest.raises(ValueError, match=cause):
        open_sound(content)


def test_a_playlist_opens_no_file_and_no_connection(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(wav(tone(440)))
    (tmp_path / "list").write_text("ffconcat version 1.0\nfile private.wav\n")
    with av.open("list") as unguarded:
        assert next(unguarded.decode()).samples
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.aac"
        stream = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n"
        (tmp_path / "list.m3u8").write_text(stream)
        for playlist in (tmp_path / "list", tmp_path / "list.m3u8", stream.encode()):
            with pytest.raises(ValueError, match="not a whole"):
                open_sound(playlist)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_request_holds_only_so_many_seconds(monkeypatch):
    monkeypatch.setattr(sounds, "MAX_REQUEST_SECONDS", 2)
    second = wav(tone(440, 1))
    check_total_seconds([second, base64.b64encode(second).decode(), b"broken", None])
    with pytest.raises(InputError, match="over 2 s in all"):
        check_total_seconds([second] * 3)


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (base64.b64decode(EXAMPLE_SOUND), 1),
        (wav(np.zeros(8000)), 1),
        (wav(tone(440, 0.001)), 1),
        (wav(tone(440, 2.5)), 3),
        (wav(tone(440, 30)), MOST_WINDOWS),
    ],
    ids=["example", "silence", "1 ms", "2.5 s", "30 s"],
)
def test_a_sound_of_any_length_gives_whole_windows(content, count):
    found = windows(open_sound(content), 100)
    assert (found.shape, found.dtype, np.isfinite(found).all()) == ((count, BANDS, 100), np.float32, True)


def test_the_one_noise_in_a_long_silence_is_heard():
    samples = np.zeros(60 * RATE, np.float32)
    samples[37 * RATE + 5] = 1
    assert loudest_parts(samples, 100)[0].max() == 1


@pytest.mark.parametrize(("hertz", "band"), [(200, 4), (1000, 26), (4000, 62)])
def test_a_tone_lies_in_its_band_and_20_db_are_half_a_unit(hertz, band):
    """On Slaney's scale these are 3, 15 and 35.2 mels, and band n lies around (n + 1) * 0.5586."""
    samples = tone(hertz, 1, RATE).astype(np.float32)
    levels = log_mel(samples)
    assert levels[:, 50].argmax() == band
    assert levels - log_mel(samples / 10) == pytest.approx(0.5, abs=1e-3)
