"""The quality of the image capabilities, with their default options, and their networks called directly."""

import io
import json
import random
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import mean, median
from time import process_time
from typing import Any

import numpy as np
from PIL import Image
from sklearn.kernel_ridge import KernelRidge

from benchmarks.capabilities import image_sets as sets
from benchmarks.capabilities.direct import Direct
from benchmarks.capabilities.installed import model_of, stock
from benchmarks.figures import Figure
from noria_components.capabilities.image import cards, detector, encoder, naming
from noria_components.runtime import Model
from noria_components.runtime.detection.boxes import overlaps
from noria_components.runtime.sessions import open_file

_STAND_INS = ("Residential", "River")


def measure(data: Path, scratch: Path) -> Iterator[Figure]:
    for part in (labels, objects, people, similar, logos, sensitive, review):
        yield from part(data)


def labels(data: Path) -> Iterator[Figure]:
    model, photos = model_of(cards.IMAGE_LABELS), sets.photos()
    answers = yield from _timed("image-labels", model, [file for file, _ in photos])
    pairs = [(answer, truth) for answer, (_, truth) in zip(answers, photos, strict=True)]
    yield _share("image-labels: first object right", [one["label"] in truth["names"] for one, truth in pairs])
    scenes = [one["scenes"][0]["text"] in truth["scenes"] for one, truth in pairs if "scenes" in truth]
    yield _share("image-labels: first scene right", scenes)
    for language in ("en", "zh"):
        names = {land: words[language] for land, words in sets.LABELS["land"].items()}
        right = [
            _ask(model, file, labels=list(names.values()))["label"] == names[land]
            for file, land in sets.land(data, range(1, 11))
        ]
        yield _share(f"image-labels: EuroSAT with own labels in {language}", right)


def objects(data: Path) -> Iterator[Figure]:
    photos, found, true = sets.photos(), [], []
    answers = yield from _timed("objects", model_of(cards.OBJECTS), [file for file, _ in photos])
    for answer, (_, truth) in zip(answers, photos, strict=True):
        said, boxed = {box["label"] for box in answer["boxes"]}, truth.get("boxed", ())
        found += [name in said for name in boxed]
        true += [name in boxed for name in said.difference(truth.get("also", ()))]
    yield _share("objects: classes in a photo that are found", found)
    yield _share("objects: classes found that are in the photo", true)


def people(data: Path) -> Iterator[Figure]:
    model, frames = model_of(cards.PEOPLE), list(sets.frames(data))
    photos = [(file, truth.get("boxed", []).count("person")) for file, truth in sets.photos()]
    pictures = [*frames, *photos, *((file, 0) for file in sets.blood(data, 5))]
    yield _share("people: count exact", [_ask(model, file)["count"] == count for file, count in pictures])
    answers = yield from _timed("people at side 320", model, [file for file, _ in frames], side=320)
    right = [one["count"] == count for one, (_, count) in zip(answers, frames, strict=True)]
    yield _share("people: count exact in frames at side 320", right)


def similar(data: Path) -> Iterator[Figure]:
    model, blood, chance = model_of(cards.SIMILAR_IMAGES), sets.blood(data, 40), random.Random(0)
    pictures = [*sets.land(data, range(1, 31)), *((file, str(at)) for at, file in enumerate(blood))]
    stock(model, pictures=[{"name": name, "file": file} for file, name in pictures])
    asked = sets.land(data, range(31, 41))
    answers = yield from _timed("similar-images", model, [file for file, _ in asked])
    precisions = [
        mean(item["text"] == land for item in one["items"])
        for one, (_, land) in zip(answers, asked, strict=True)
    ]
    yield _share("similar-images: precision of the first 10 on EuroSAT", precisions)
    firsts = [_ask(model, sets.altered(file, chance))["items"][0]["text"] for file in blood]
    yield _share(
        "similar-images: altered copy's source first", [one == str(at) for at, one in enumerate(firsts)]
    )


def logos(data: Path) -> Iterator[Figure]:
    model, marks, chance = model_of(cards.LOGOS), sets.logos(), random.Random(0)
    stock(model, logos=[{"label": name, "file": file} for name, file in marks.items()])
    photos, names = [file for file, _ in sets.photos()], list(marks) * 8
    made = [sets.pasted(photo, marks[name], chance) for name, photo in zip(names, cycle(photos))]
    answers = yield from _timed("logos", model, [file for file, _ in made])
    right = [
        [box["label"] == name and _overlap(box["xyxy"], place) >= 0.5 for box in answer["boxes"]]
        for answer, name, (_, place) in zip(answers, names, made, strict=True)
    ]
    yield _share("logos: found in their place", [any(boxes) for boxes in right])
    yield _share("logos: boxes that are right", [box for boxes in right for box in boxes])
    yield _share("logos: false alarms", [bool(_ask(model, file)["boxes"]) for file in photos])


def sensitive(data: Path) -> Iterator[Figure]:
    model, asked = model_of(cards.SENSITIVE_IMAGES), sets.land(data, range(101, 121))
    stock(model, pictures=_examples(data, 10))
    answers = [(_ask(model, file), land) for file, land in asked]
    yield _share(
        "sensitive-images: recall", [one["label"] == land for one, land in answers if land in _STAND_INS]
    )
    yield _share(
        "sensitive-images: false alarms", [one["risky"] for one, land in answers if land not in _STAND_INS]
    )
    others = [_ask(model, file)["risky"] for file, _ in sets.photos()]
    yield _share("sensitive-images: false alarms on unrelated photos", others)


def review(data: Path) -> Iterator[Figure]:
    model, texts, marks = model_of(cards.IMAGE_REVIEW), sets.LABELS["review"], sets.logos()
    blood, chance, photos = sets.blood(data, 7), random.Random(1), cycle(file for file, _ in sets.photos())
    stock(
        model,
        pictures=[{"label": "blood", "file": file} for file in blood[:5]],
        logos=[{"label": name, "file": file} for name, file in marks.items()],
        words=[{"word": word, "label": "listed"} for word in texts["words"]],
        texts=[{"text": text, "label": "fraud"} for text in texts["examples"]],
    )
    posts = [(file, None, True) for file in blood[5:]]
    posts += [(sets.pasted(next(photos), file, chance)[0], None, True) for file in list(marks.values())[:2]]
    for text in (*texts["risky"], *texts["harmless"]):
        risky = text in texts["risky"]
        posts += [(next(photos), text, risky), (sets.captioned(next(photos), text), None, risky)]
    verdicts = [(_ask(model, file, text=text)["risky"], risky) for file, text, risky in posts]
    yield _share("image-review: recall", [said for said, risky in verdicts if risky])
    yield _share("image-review: false alarms", [said for said, risky in verdicts if not risky])


def _ask(model: Model, file: bytes, **options: Any) -> dict[str, Any]:
    return model.predict([{"file": file, **options}])[0]


def _timed(name: str, model: Model, files: list[bytes], **options: Any) -> Iterator[Figure]:
    """Yields the median time, and returns the answers."""
    answers, seconds = [], []
    for file in files:
        start = process_time()
        answers.append(_ask(model, file, **options))
        seconds.append(process_time() - start)
    yield Figure(f"{name}: CPU ms a picture", 1000 * median(seconds))
    return answers


def _share(name: str, values: list[float]) -> Figure:
    return Figure(f"{name} (n = {len(values)})", float(mean(values)))


def _overlap(one: list[float], other: list[int]) -> float:
    return float(overlaps(np.array([one]), np.array([other]))[0, 0])


def _examples(data: Path, each: int) -> list[dict[str, Any]]:
    lands = sets.land(data, range(1, each + 1))
    return [{"label": land if land in _STAND_INS else "safe", "file": file} for file, land in lands]


def _rows(data: Path) -> list[dict[str, bytes]]:
    return [{"file": (data / "people" / name).read_bytes()} for name in ("astronaut.png", "camera.png")]


def _run(session: Any, file: bytes, side: int, filter: Image.Resampling) -> Any:
    pixels = np.asarray(Image.open(io.BytesIO(file)).convert("RGB").resize((side, side), filter))
    return session.run(None, {"input": pixels[None]})[0]


def _siglip(weights: Path) -> Any:
    session, vectors = open_file(weights / naming.PICTURES), np.load(weights / "objects.npy")
    names = [one["en"] for one in naming.names(weights, "objects")]
    return lambda row: names[(vectors @ _run(session, row["file"], 224, Image.BILINEAR)[0]).argmax()]


def _detr(weights: Path) -> Any:
    """The class of each sure guess, by its score. The pictures are square."""
    backbone, head = open_file(weights / detector.BACKBONE), open_file(weights / detector.HEAD)
    names = json.loads((weights / detector.CLASSES).read_bytes())

    def classes(row: dict[str, bytes]) -> list[str]:
        scores = head.run(None, {"input": _run(backbone, row["file"], cards.SIDE, Image.BILINEAR)})[0][:, 4:]
        return [names[one.argmax()] for one in sorted(scores[scores.max(1) >= cards.SURE], key=max)[::-1]]

    return classes


def _persons(weights: Path) -> Any:
    classes = _detr(weights)
    return lambda row: classes(row).count("person")


def _dino(weights: Path) -> Any:
    session = open_file(weights / encoder.NETWORK)
    return lambda file: _run(session, file, 224, Image.BICUBIC)[0]


def _nearest(weights: Path) -> Any:
    encode = _dino(weights)
    vectors = np.array([encode(one["file"]) for one in _SHELF])
    return lambda row: np.sort(vectors @ encode(row["file"]))[::-1]


def _ridge(weights: Path) -> Any:
    encode, fitted = _dino(weights), KernelRidge(alpha=0.1, kernel="poly", degree=2, gamma=1, coef0=0)
    fitted.fit([encode(one["file"]) for one in _SHELF], [1.0] * len(_SHELF))
    return lambda row: fitted.predict([encode(row["file"])]).clip(0, 1)


def _scores(answer: dict[str, Any]) -> list[float]:
    return [item["score"] for item in answer["items"]]


_SHELF = [{"file": file} for file, _ in sets.photos()[:3]]
DIRECT = {
    "image-labels": Direct(_rows, _siglip, lambda answer: answer["label"]),
    "objects": Direct(_rows, _detr, lambda answer: [box["label"] for box in answer["boxes"]]),
    "people": Direct(_rows, _persons, lambda answer: answer["count"]),
    "similar-images": Direct(
        _rows,
        _nearest,
        _scores,
        lambda model, _: stock(model, pictures=[{"name": "a", **one} for one in _SHELF]),
    ),
    "sensitive-images": Direct(
        _rows,
        _ridge,
        _scores,
        lambda model, _: stock(model, pictures=[{"label": "a", **one} for one in _SHELF]),
    ),
}
