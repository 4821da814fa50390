"""Opens a sound as mono samples at one rate. Checks, training and serving all go through here."""

import contextlib
import io
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from noria_components.runtime.values import InputError, file_in

Samples = NDArray[np.float32]

RATE = 16_000
MAX_SECONDS = 300
MAX_REQUEST_SECONDS = 3600
# A WAV file of one silent sample.
EXAMPLE_SOUND = "UklGRiYAAABXQVZFZm10IBAAAAABAAEAgD4AAAB9AAACABAAZGF0YQIAAAAAAA=="
_MAX_RATE = 768_000
# FFmpeg also knows playlists, which name other files and URLs. It gets no such format, and no protocol.
_GUARDS = {"format_whitelist": "wav,mp3,flac,ogg,m4a,aac", "protocol_whitelist": "none"}
_UNREADABLE = "is not a whole WAV, MP3, FLAC, Ogg, Opus, M4A or AAC file"


class OverlongSound(ValueError):
    pass


def open_sound(source: Path | bytes, rate: int = RATE, most_seconds: int | None = None) -> Samples:
    """From -1 to 1, `rate` in a second. Raises ValueError, which says what is wrong."""
    try:
        with open_media(source, _GUARDS) as container:
            parts = list(_resampled(_frames(container, most_seconds or MAX_SECONDS), rate))
    except (av.FFmpegError, OSError, OverflowError):
        raise ValueError(_UNREADABLE) from None
    samples: Samples = np.concatenate([np.zeros(0, np.float32), *parts])
    parts.clear()
    return np.nan_to_num(samples, copy=False).clip(-1, 1, out=samples)


def check_total_seconds(cells: Iterable[object]) -> None:
    """Reads only the files' headers. What is wrong with a single sound is left to `open_sound`."""
    total = 0.0
    for cell in cells:
        with (
            contextlib.suppress(av.FFmpegError, OSError, OverflowError, ValueError),
            open_media(file_in(cell), _GUARDS) as container,
        ):
            total += min((container.duration or 0) / av.time_base, MAX_SECONDS)
        if total > MAX_REQUEST_SECONDS:
            raise InputError(f"The sounds last over {MAX_REQUEST_SECONDS:,} s in all. Send fewer at once.")


@contextlib.contextmanager
def open_media(source: Path | bytes, guards: dict[str, str], pixels: int = 1) -> Iterator[InputContainer]:
    # Opening a file decodes the start of each stream, which may be a huge picture.
    decoding = {"max_pixels": str(pixels)}
    # FFmpeg would take a name for a URL or a pattern, so it only ever gets an open file.
    with (
        io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file,
        av.open(file, "r", options=decoding, container_options=guards, metadata_errors="ignore") as opened,
    ):
        yield opened


def _frames(container: InputContainer, most_seconds: int) -> Iterator[av.AudioFrame]:
    seconds = 0.0
    for packet in container.demux(container.streams.audio[0]) if container.streams.audio else ():
        # Players skip a damaged packet too, such as a tag at the end of an MP3 file.
        with contextlib.suppress(av.InvalidDataError):
            for frame in packet.decode():
                if not 0 < frame.sample_rate <= _MAX_RATE:
                    raise ValueError(f"has a sample rate outside 1 to {_MAX_RATE:,} Hz")
                # Counted here, since a header may understate it.
                seconds += frame.samples / frame.sample_rate
                if round(seconds) > most_seconds:
                    raise OverlongSound(f"lasts longer than {most_seconds} s")
                yield frame
    if not seconds:
        raise ValueError("holds no sound")


def _resampled(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[Samples]:
    """Files that were joined may change their format midway."""
    for _, alike in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        resampler = av.AudioResampler("flt", rate=rate, threads=1)
        for frame in chain(alike, [None]):
            # FFmpeg's own mix would make a stereo copy louder than the mono one.
            for done in filter(None, resampler.resample(frame)):
                yield done.to_ndarray().reshape(done.samples, -1).mean(axis=1, dtype=np.float32)
