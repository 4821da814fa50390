"""MediaPipe called directly, in its own environment. It reads a file's bytes, and writes what was found."""

import io
import pickle
import sys

import numpy as np
from mediapipe.python.solutions import face_detection, face_mesh, hands
from PIL import Image


def detection():
    model = face_detection.FaceDetection(0.5, 1)
    return lambda file: [
        round(one.score[0], 4) for one in model.process(np.asarray(_opened(file))).detections
    ]


def landmarks():
    """The two steps that a face at any distance needs."""
    detector, mesh = face_detection.FaceDetection(0.5, 1), face_mesh.FaceMesh(True, 3, True, 0.3)

    def call(file):
        picture = _opened(file)
        box = detector.process(np.asarray(picture)).detections[0].location_data.relative_bounding_box
        shares = np.array([box.xmin, box.ymin, box.xmin + box.width, box.ymin + box.height])
        corners = (shares * (picture.size * 2)).round(1).reshape(2, 2)
        reach = (corners[1] - corners[0]).max()
        part = np.round([corners.mean(axis=0) - reach, corners.mean(axis=0) + reach])
        (face,) = mesh.process(np.asarray(picture.crop(part.ravel().tolist()))).multi_face_landmarks
        return _pixels(face, part[1] - part[0], part[0])

    return call


def gestures():
    model = hands.Hands(static_image_mode=True)

    def call(file):
        found = model.process(np.asarray(picture := _opened(file))).multi_hand_landmarks or ()
        return sorted(_pixels(hand, picture.size) for hand in found)

    return call


def _opened(file):
    return Image.open(io.BytesIO(file)).convert("RGB")


def _pixels(found, size, origin=(0, 0)):
    return (np.array([(point.x, point.y) for point in found.landmark]) * size + origin).round(1).tolist()


if __name__ == "__main__":
    answer = globals()[sys.argv[1]]()
    while sys.stdin.buffer.peek(1):
        pickle.dump(answer(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()
