"""Issues a challenge, and checks the recording that answers it."""

from collections.abc import Iterator
from pathlib import Path

from mediapipe.python.solutions import face_mesh

from noria_components.capabilities.face.actions import Pose, actions_in, pose_of
from noria_components.capabilities.face.cards import Attempt, Liveness
from noria_components.capabilities.face.challenges import LIFE_S, Challenges, check, judged
from noria_components.capabilities.landmarks import pixels_of, points_in
from noria_components.capabilities.protocol import Video
from noria_components.runtime.values import InputError
from noria_core.errors import TooLarge

_LONGEST_S = 40
# A blink can be over in a tenth of a second.
_PER_SECOND = 30
_LEAST_IN_VIEW = 0.9
_SIDE = 640


class Examiner:
    def __init__(self, weights: Path) -> None:
        self._challenges = Challenges()
        self._mesh = face_mesh.FaceMesh(max_num_faces=2, refine_landmarks=True)

    def answer(self, row: Attempt) -> Liveness:
        if row.file:
            return self._examined(row.file, row.challenge, row.mirrored)
        if row.challenge:
            raise InputError(
                'It has no "file". Send the recording with its challenge, or neither to get one.'
            )
        name, steps = self._challenges.issue(row.actions, row.steps)
        return Liveness(label="challenge", challenge=name, expires_in_s=LIFE_S, steps=steps)

    def _examined(self, video: Video, challenge: str, mirrored: bool) -> Liveness:
        if video.seconds > _LONGEST_S:
            raise TooLarge(f"The recording lasts over {_LONGEST_S} seconds, which is the limit.")
        steps = self._challenges.take(challenge)
        frames = list(self._poses(video, mirrored))
        seen = actions_in(poses := [pose for pose in frames if pose])
        in_view = len(poses) >= _LEAST_IN_VIEW * len(frames)
        checks = [
            check("challenge", bool(steps), "It is unknown, used or expired. Send no file to get a new one."),
            check("one face", in_view, f"Exactly one face is in {len(poses)} of {len(frames)} frames."),
            *(judged(steps, seen) if steps else ()),
        ]
        passed = all(one.result == "passed" for one in checks)
        return Liveness(label="passed" if passed else "failed", steps=steps, checks=checks, seen=seen)

    def _poses(self, video: Video, mirrored: bool) -> Iterator[Pose | None]:
        # It follows a face from frame to frame, and would start from the last caller's.
        self._mesh.reset()
        for time, frame in video.frames(_PER_SECOND):
            found = self._mesh.process(pixels_of(frame, _SIDE)).multi_face_landmarks or []
            yield (
                pose_of(time, points_in(found[0], (0, 0, *frame.size)), mirrored) if len(found) == 1 else None
            )
