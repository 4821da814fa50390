"""Takes frames from a video, as people see them."""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import av
import numpy as np
from av.container import InputContainer
from PIL import Image

from noria_components.runtime.sounds import open_media
from noria_components.runtime.values import OversizedImage, TooManyPixels, file_in

Prepared = TypeVar("Prepared")

MAX_FRAME_PIXELS = 4096 * 2304
MAX_FRAMES = 18_000
# A minute of full HD. Every frame up to the last that is taken must be decoded.
MAX_PIXELS = 4_000_000_000
MAX_REQUEST_PIXELS = 2 * MAX_PIXELS
# A GIF of one grey pixel.
EXAMPLE_VIDEO = "R0lGODdhAQABAIAAAICAgAAAACwAAAAAAQABAAACAkQBADs="
# FFmpeg also knows playlists, which name other files and URLs. It gets no such format, and no protocol.
_GUARDS = {"format_whitelist": "mp4,matroska,avi,gif", "protocol_whitelist": "none"}
_UNREADABLE = "is not a whole MP4, MOV, WebM, MKV, AVI or GIF video"
_DAMAGE = (av.FFmpegError, OSError, OverflowError)


def frames_of(source: Path | bytes, count: int, prepare: Callable[[Image.Image], Prepared]) -> list[Prepared]:
    """The middle frames of `count` equal parts. Raises ValueError, which says what is wrong."""
    try:
        total, _ = _measure(source)
        taken, decoded = _take(source, _places(total, count), prepare)
        if 0 < decoded < total:
            # Some packets gave no frame, as in a clip that was cut between two key frames.
            total, (taken, _) = decoded, _take(source, _places(decoded, count), prepare)
        return [taken[place] for place in _places(total, count)]
    except (*_DAMAGE, KeyError):
        raise ValueError(_UNREADABLE) from None


def extent_of(source: Path | bytes) -> tuple[float, int, int]:
    """Its seconds, its frames and the pixels of each. It decodes nothing, and believes no header's length."""
    frames, start, end = 0, math.inf, -math.inf
    try:
        with _stored(source) as container:
            stream = container.streams.video[0]
            for packet in container.demux(stream):
                if packet.size and not packet.is_discard:
                    at = next((one for one in (packet.pts, packet.dts) if one is not None), frames)
                    frames, start, end = frames + 1, min(start, at), max(end, at + (packet.duration or 0))
            pixels, unit = stream.codec_context.width * stream.codec_context.height, stream.time_base or 0
    except _DAMAGE:
        raise ValueError(_UNREADABLE) from None
    if pixels > MAX_FRAME_PIXELS:
        raise OversizedImage(f"has frames of more than {MAX_FRAME_PIXELS:,} pixels")
    return float((end - start) * unit) if frames else 0, frames, pixels


def timed_frames(source: Path | bytes, apart_s: float) -> Iterator[tuple[float, Image.Image]]:
    """The first frame in each stretch of `apart_s` seconds, with its time since the first of all."""
    start, due = None, 0.0
    try:
        with _stored(source) as container:
            stream = container.streams.video[0]
            stream.codec_context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
            for number, frame in enumerate(container.decode(stream)):
                at = number / float(stream.guessed_rate or 25) if frame.pts is None else frame.time
                start = at if start is None else start
                if (time := round(at - start, 3)) >= due:
                    due = round(((time + 5e-4) // apart_s + 1) * apart_s, 3) if apart_s else 0
                    yield time, _upright(frame)
    except _DAMAGE:
        raise ValueError(_UNREADABLE) from None


def check_total_pixels(cells: Iterable[object]) -> None:
    """Decodes nothing. What is wrong with a single video is left to `frames_of`."""
    total = 0
    for cell in cells:
        with contextlib.suppress(*_DAMAGE, ValueError):
            total += _measure(file_in(cell))[1]
        if total > MAX_REQUEST_PIXELS:
            raise TooManyPixels(
                f"The videos have more than {MAX_REQUEST_PIXELS:,} pixels in all. Send fewer at once."
            )


def _places(total: int, count: int) -> list[int]:
    return [int(place) for place in (np.arange(count) + 0.5) * total / count]


def _measure(source: Path | bytes) -> tuple[int, int]:
    """Frames and their pixels. The frames are counted, since a header may say anything."""
    with _stored(source) as container:
        stream = container.streams.video[0]
        frames = sum(1 for packet in container.demux(stream) if packet.size and not packet.is_discard)
        pixels = stream.codec_context.width * stream.codec_context.height
    if pixels > MAX_FRAME_PIXELS:
        raise OversizedImage(f"has frames of more than {MAX_FRAME_PIXELS:,} pixels")
    _require_short(frames, frames * pixels)
    return frames, frames * pixels


def _take(
    source: Path | bytes, places: list[int], prepare: Callable[[Image.Image], Prepared]
) -> tuple[dict[int, Prepared], int]:
    """The frames by place, and how many the video has."""
    taken, decoded, pixels = {}, 0, 0
    with _stored(source) as container:
        stream = container.streams.video[0]
        stream.codec_context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        for decoded, frame in enumerate(container.decode(stream), 1):
            pixels += frame.width * frame.height
            _require_short(decoded, pixels)
            if decoded - 1 in places:
                taken[decoded - 1] = prepare(_upright(frame))
    return taken, decoded


def _upright(frame: av.VideoFrame) -> Image.Image:
    """A phone stores its frames as the sensor lies, with the angle beside them."""
    return Image.fromarray(frame.to_ndarray(format="rgb24")).rotate(frame.rotation, expand=True)


def _require_short(frames: int, pixels: int) -> None:
    if frames > MAX_FRAMES or pixels > MAX_PIXELS:
        raise OversizedImage(f"has more than {MAX_FRAMES:,} frames, or {MAX_PIXELS:,} pixels in all of them")


@contextlib.contextmanager
def _stored(source: Path | bytes) -> Iterator[InputContainer]:
    with open_media(source, _GUARDS, MAX_FRAME_PIXELS) as container:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise ValueError("holds no video")
        yield container
