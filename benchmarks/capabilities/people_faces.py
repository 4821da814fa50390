"""Faces and hands, on real photos. Every threshold is the default, and was set before these were run."""

from collections.abc import Iterator
from statistics import fmean, median

import numpy as np
from PIL import Image

from benchmarks.capabilities.installed import model_of, stock
from benchmarks.capabilities.people_sets import (
    framed,
    hands,
    performance,
    png,
    portraits,
    resnet_folder,
    talker,
    video_of,
)
from benchmarks.figures import Figure
from noria_components.capabilities.face.cards import COMPARISON, DETECTION, LANDMARKS, LIVENESS, SEARCH
from noria_components.capabilities.hands.cards import GESTURES
from noria_components.runtime import InputError, Model

Faces = dict[tuple[int, int], Image.Image]
_TAKES, _ENROLLED = 5, 30


def measure() -> Iterator[Figure]:
    faces = {key: framed(picture) for key, picture in portraits().items() if key[1] <= _TAKES}
    for part in (detection, landmarks, comparison, search):
        yield from part(faces)
    yield from liveness()
    yield from gestures()


def share(what: str, outcomes: list[bool]) -> Figure:
    return Figure(f"{what}, of {len(outcomes)}", fmean(outcomes))


def detection(faces: Faces) -> Iterator[Figure]:
    model = model_of(DETECTION)
    yield share(
        "face-detection: exactly one found", [_ask(model, file=one)["count"] == 1 for one in faces.values()]
    )


def landmarks(faces: Faces) -> Iterator[Figure]:
    """The photos have no true points, so this says how steady they are, and not how right."""
    model, drifts = model_of(LANDMARKS), []
    for picture in (picture for (_, take), picture in faces.items() if take == 1):
        found = [
            _ask(model, file=one)["faces"] for one in (picture, picture.rotate(20, Image.Resampling.BICUBIC))
        ]
        upright, turned = (np.array(one[0]["points"]) @ (1, 1j) - complex(*picture.size) / 2 for one in found)
        drifts.append(
            abs(turned * np.exp(1j * np.radians(20)) - upright).mean() / abs(upright[33] - upright[263])
        )
    yield Figure(f"face-landmarks: median drift under a turn of 20 degrees, of {len(drifts)}", median(drifts))


def comparison(faces: Faces) -> Iterator[Figure]:
    """Each person's first take against their next two, and against those of the next person."""
    model = model_of(COMPARISON, resnet_folder())
    for step, label in enumerate(("same", "different")):
        pairs = [((one, 1), ((one + step - 1) % 40 + 1, take)) for one in range(1, 41) for take in (2, 3)]
        rows = [
            {"file": faces[one], "other": faces[other]} for one, other in pairs if {one, other} <= set(faces)
        ]
        yield share(
            f"face-comparison: {label} judged so", [_ask(model, **row)["label"] == label for row in rows]
        )


def search(faces: Faces) -> Iterator[Figure]:
    """The gallery has one picture of each of 30 people. The other 10 are strangers."""
    model = model_of(SEARCH, resnet_folder())
    firsts = {
        person: picture for (person, take), picture in faces.items() if take == 1 and person <= _ENROLLED
    }
    stock(model, faces=[{"name": f"s{person}", "file": png(picture)} for person, picture in firsts.items()])
    named = [(key[0], _ask(model, file=one).get("name")) for key, one in faces.items() if key[1] > 1]
    yield share(
        "face-search: known named rightly", [name == f"s{one}" for one, name in named if one in firsts]
    )
    yield share("face-search: strangers unnamed", [name is None for one, name in named if one not in firsts])


def liveness() -> Iterator[Figure]:
    """Real frames, cut to fit each challenge. The challenges are random, so a replay may fit by chance."""
    model, frames, faces = model_of(LIVENESS), talker(), portraits()
    people = [
        ("blinks", frames[40], frames[42]),
        ("blinks", framed(faces[22, 5]), framed(faces[22, 6])),
        ("turns", framed(faces[1, 1]), framed(faces[1, 5])),
        ("turns", framed(faces[4, 4]), framed(faces[4, 10])),
    ]
    honest, cheating = [], []
    for actions, rest, acting in people:
        first, *later = (_ask(model, actions=actions, steps=3) for _ in range(3))
        recording = performance(first["steps"], rest, acting)
        honest.append(_ask(model, file=recording, challenge=first["challenge"])["label"] == "passed")
        swung = (rest.transform(rest.size, Image.Transform.PERSPECTIVE, _swung(at)) for at in range(60))
        for challenge, file in zip(later, (recording, video_of(swung)), strict=True):
            cheating.append(_ask(model, file=file, challenge=challenge["challenge"])["label"] == "failed")
    yield share("face-liveness: recordings that take the steps passed", honest)
    yield share("face-liveness: replays and swung photos failed", cheating)


def gestures() -> Iterator[Figure]:
    model, photos = model_of(GESTURES), hands()
    yield share(
        "hand-gestures: named by rule", [_ask(model, file=one)["label"] == label for label, one in photos]
    )
    stockist, right = model.predictor.stockist, []
    for number, (label, picture) in enumerate(photos):
        right.append(_ask(model, file=picture)["label"] == f"my {label}")
        try:
            derived = stockist.derive("gestures", {"label": f"my {label}", "file": png(picture)})
        except InputError:
            continue
        stockist.restock([(number + 1, "gestures", *derived, 0.0)], [], None)
    later = [any(label == other for other, _ in photos[:at]) for at, (label, _) in enumerate(photos)]
    yield share(
        "hand-gestures: named by the earlier photos",
        [one for one, counts in zip(right, later, strict=True) if counts],
    )


def _swung(at: int) -> tuple[float, ...]:
    angle = np.sin(at / 4)
    return (1 + abs(angle) / 3, 0, -25 * abs(angle), 0, 1, 0, angle / 800, 0)


def _ask(model: Model, **cells: object) -> dict:
    return model.predict(
        [{name: png(one) if isinstance(one, Image.Image) else one for name, one in cells.items()}]
    )[0]
