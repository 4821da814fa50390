"""Completes how images, videos and sounds are prepared, from the shape of a graph's input."""

import math
from typing import TypeVar

from noria_components.runtime.graphs.ports import MAX_NUMBERS, Port
from noria_components.signatures import MAX_FRAMES, MAX_SIDE, AudioInput, ImageInput, VideoInput
from noria_core.errors import Refusal, TooLarge

Picture = TypeVar("Picture", bound=ImageInput)
Shape = tuple[int | None, ...]


def image_for(image: ImageInput, port: Port) -> ImageInput:
    if len(port.shape) == 2:
        return _picture(image, _unflattened(image, port), port, "image")
    if len(port.shape) == 3 and port.shape[0] in (None, 1) and port.shape[2] != 3:
        return _picture(image, (1, *port.shape[1:]), port, "image")
    if len(port.shape) not in (3, 4):
        raise Refusal(f"The input {port} has not the axes of an image.")
    return _picture(image, port.shape[-3:], port, "image")


def video_for(video: VideoInput, port: Port) -> VideoInput:
    if len(port.shape) != 5:
        raise Refusal(f"The input {port} has not the five axes of a batch of videos.")
    _, first, second, *rest = port.shape
    colours = (1, 3) if not video.colours else (1,) if video.colours == "grey" else (3,)
    if not (time := video.time):
        if first in colours and (second in colours or rest[-1] in colours):
            raise _asked(port, "which axis is time", "video.time")
        time = "after-channels" if first in colours else "first"
    if time == "after-channels":
        first, second, video = second, first, video.model_copy(update={"channels": "first"})
    if not (frames := video.frames or first):
        raise _asked(port, "how many frames it takes", "video.frames")
    if first not in (None, frames) or frames > MAX_FRAMES:
        raise Refusal(f"The input {port} cannot take {frames} frames. The most is {MAX_FRAMES}.")
    video = _picture(video, (second, *rest), port, "video")
    if frames * 3 * math.prod(video.size or ()) > MAX_NUMBERS:
        raise TooLarge(f"{frames} frames of that size are more than {MAX_NUMBERS:,} numbers.")
    return video.model_copy(update={"frames": frames, "time": time})


def audio_for(audio: AudioInput, port: Port) -> AudioInput:
    if not (mel := audio.log_mel):
        length = port.width
    else:
        if not mel.lowest < (mel.highest or audio.rate / 2) <= audio.rate / 2:
            raise Refusal('"audio.log_mel" needs lowest < highest <= half of the rate.')
        bands, frames = (None, None, *port.shape)[-2:][:: 1 if mel.time == "last" else -1]
        if len(port.shape) < 3 or bands not in (None, mel.bands):
            raise Refusal(
                f'The input {port} takes no {mel.bands} bands. Check "bands" and "time" of "audio.log_mel".'
            )
        length = frames and (frames - (mel.log != "whisper")) * mel.hop
    if audio.seconds or not length:
        return audio
    return AudioInput.checked(dict(audio) | {"seconds": length / audio.rate})


def _unflattened(image: ImageInput, port: Port) -> Shape:
    if not image.size:
        raise _asked(port, "the size of its images", "image.size")
    colours, rest = divmod(port.width or 0, math.prod(image.size))
    if rest or colours not in (1, 3):
        raise Refusal(f'The input {port} does not hold an image of the "image.size" in the signature.')
    if colours == 3 and not image.channels:
        raise _asked(port, "which axis has the colours", "image.channels")
    return (None, None, colours) if image.channels == "last" else (colours, None, None)


def _picture(way: Picture, shape: Shape, port: Port, name: str) -> Picture:
    if not way.channels and (shape[0] in (1, 3)) == (shape[2] in (1, 3)):
        raise _asked(port, "which axis has the colours", f"{name}.channels")
    channels = way.channels or ("first" if shape[0] in (1, 3) else "last")
    depth, height, width = shape if channels == "first" else (shape[2], *shape[:2])
    colours = way.colours or ("grey" if depth == 1 else "rgb")
    count = 1 if colours == "grey" else 3
    if depth not in (None, count):
        raise Refusal(f'The input {port} has {depth} channels, and "{name}.colours" {colours} gives {count}.')
    if not {len(way.mean), len(way.std)} <= {1, count}:
        raise Refusal(f'"{name}.mean" and "{name}.std" need one number, or one for each of {count} channels.')
    if way.divisor is None and port.dtype != "uint8":
        raise Refusal(
            f'The input {port} does not say how pixels are scaled. Give "{name}.divisor" in the signature '
            '(255 for 0 to 1, or 1 for 0 to 255), with "mean" and "std" if training used them.'
        )
    size = _size(way, width, height, port, name)
    return way.model_copy(
        update={"size": size, "channels": channels, "colours": colours, "divisor": way.divisor or 1.0}
    )


def _size(way: ImageInput, width: int | None, height: int | None, port: Port, name: str) -> tuple[int, int]:
    if not (size := way.size or (width and height and (width, height))):
        raise _asked(port, "the size of its images", f"{name}.size")
    if width not in (None, size[0]) or height not in (None, size[1]) or max(size) > MAX_SIDE:
        raise Refusal(
            f"The input {port} cannot take {size[0]} by {size[1]} pixels. The most is {MAX_SIDE} a side."
        )
    if way.resize and (way.fit != "crop" or way.resize < max(size)):
        raise Refusal(f'"{name}.resize" needs the fit "crop", and must be at least {max(size)}.')
    return size


def _asked(port: Port, what: str, option: str) -> Refusal:
    return Refusal(f'The input {port} does not say {what}. Give "{option}" in the signature.')
