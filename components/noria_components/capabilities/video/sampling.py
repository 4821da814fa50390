"""Takes as many frames as a call or a batch has time for."""

from collections.abc import Iterator

from PIL import Image

from noria_components.capabilities.progress import is_batch
from noria_components.capabilities.protocol import Video
from noria_core.errors import TooLarge

IN_CALL, IN_BATCH = 120, 30_000


def sampled(video: Video, per_second: float, cost: float = 1) -> Iterator[tuple[float, Image.Image]]:
    """`cost` is the work on a frame, where 1 is the detector's at its default size."""
    most = IN_BATCH if is_batch() else int(IN_CALL / cost)
    if int(video.seconds * per_second) > most:
        advice = "cut it into parts" if is_batch() else "send it as a batch: `noria batches new MODEL FILE`"
        raise TooLarge(
            f"At {per_second:g} a second the video has over {most:,} frames, which is the limit with these "
            f"options. Lower per_second, or {advice}."
        )
    return video.frames(per_second)
