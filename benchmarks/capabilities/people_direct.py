"""The libraries under faces, hands and video. MediaPipe's calls cross a pipe too, to its environment."""

import io
import pickle
import subprocess
from collections.abc import Callable
from pathlib import Path

from benchmarks.capabilities.direct import Direct, Row
from benchmarks.capabilities.people_sets import frames_in, hands, png, video_of
from benchmarks.capabilities.people_videos import TWO
from noria_components.capabilities.image.detector import Detector
from noria_core.environments.building import built_in, ensure


def _mediapipe(name: str) -> Callable[[Path], Callable[[Row], object]]:
    def started(weights: Path) -> Callable[[Row], object]:
        script = Path(__file__).with_name("people_mediapipe.py")
        words = [ensure(built_in("mediapipe")), "-I", script, name]
        child = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )

        def call(row: Row) -> object:
            pickle.dump(row["file"], child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)

        return call

    return started


def _people(weights: Path) -> Callable[[Row], object]:
    detect = Detector(weights)
    return lambda row: sorted(
        round(score, 4)
        for frame in frames_in(io.BytesIO(row["file"]))
        for score in detect(frame, 0.8, 320, ["person"]).scores.tolist()
    )


def _portrait(data: Path) -> list[Row]:
    return [{"file": (data / "people/astronaut.png").read_bytes()}]


def _walkers(data: Path) -> list[Row]:
    return [{"file": video_of(frames_in(data / TWO)[-9::4], 3)}]


DIRECT = {
    "face-detection": Direct(
        _portrait, _mediapipe("detection"), lambda answer: [one["score"] for one in answer["boxes"]]
    ),
    "face-landmarks": Direct(_portrait, _mediapipe("landmarks"), lambda answer: answer["faces"][0]["points"]),
    "hand-gestures": Direct(
        lambda data: [{"file": png(picture)} for _, picture in hands()[:4]],
        _mediapipe("gestures"),
        lambda answer: sorted(hand["points"] for hand in answer["hands"]),
    ),
    "people-tracks": Direct(
        _walkers,
        _people,
        lambda answer: sorted(box["score"] for one in answer["tracks"] for box in one["boxes"]),
    ),
}
