"""Video, on two real clips whose truth is model-labelled from their frames, and on one made-up clip."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from benchmarks.capabilities.installed import model_of, stock, weights_of
from benchmarks.capabilities.people_faces import share
from benchmarks.capabilities.people_sets import frames_in, png, portraits, video_of
from benchmarks.figures import Figure
from noria_components.capabilities.image.cards import Example
from noria_components.capabilities.image.encoder import Encoder
from noria_components.capabilities.shelves import Kept
from noria_components.capabilities.shelves import stock as stock_adapter
from noria_components.capabilities.video.attributes import Attribute
from noria_components.capabilities.video.cards import ATTRIBUTES, KEY_POINTS, Screening, Survey
from noria_components.capabilities.video.people import counted
from noria_components.capabilities.video.risks import Screener
from noria_components.capabilities.video.watching import Watcher

ONE, TWO = "people/one_person.mp4", "people/two_people_walking.mp4"
# From a time to a time, how many are in view. Moments of coming and going are left out.
_PRESENT = {ONE: [(0, 5.5, 0), (7, 19, 1), (20.5, 23, 0)], TWO: [(0, 3, 2)]}
_COUNTS = {
    ONE: [
        ({"line": [(0.75, 0), (0.75, 1)]}, {"people": 1, "entered": 0, "exited": 1}),
        ({"line": [(0.25, 0), (0.25, 1)]}, {"entered": 0, "exited": 0}),
        ({"line": [(0.2, 0.55), (0.65, 0.55)], "anchor": "centre"}, {"entered": 0, "exited": 1}),
        (
            {"zone": [(0.45, 0.75), (0.72, 0.75), (0.72, 0.97), (0.45, 0.97)]},
            {"visitors": 1, "most_at_once": 1},
        ),
        ({"zone": [(0, 0), (0.25, 0), (0.25, 1), (0, 1)]}, {"visitors": 0}),
    ],
    TWO: [
        ({"line": [(0.5, 0), (0.5, 1)]}, {"people": 2, "entered": 1, "exited": 0}),
        ({"line": [(0.8, 0), (0.8, 1)]}, {"entered": 0, "exited": 0}),
        ({"zone": [(0, 0.5), (1, 0.5), (1, 1), (0, 1)]}, {"visitors": 2, "most_at_once": 2}),
        ({"zone": [(0, 0.5), (0.5, 0.5), (0.5, 1), (0, 1)]}, {"visitors": 1}),
    ],
}
_WITH_GLASSES = {2, 4, 6, 13, 14, 17, 19, 20, 27, 28, 31, 34, 37}


def measure(data: Path) -> Iterator[Figure]:
    """One model has the weights of all but the key points, which spares three conversions."""
    model = model_of(ATTRIBUTES)
    yield from following(weights_of(model), data)
    yield from key_points(data)
    yield from glasses(weights_of(model))
    yield from risky_ranges(weights_of(model), data)
    stock(model, people=clothes(data))
    (answer,) = model.predict([{"file": video_of(frames_in(data / TWO)[16:], 12)}])
    found = [one["text"] for one in sorted(answer["tracks"], key=lambda one: one["box"]["xyxy"])]
    wanted = ["clothes: dress", "clothes: shirt"]
    yield Figure("person-attributes: clothes of both walkers, from earlier frames", float(found == wanted))


def following(weights: Path, data: Path) -> Iterator[Figure]:
    watcher, exact, right = Watcher(weights), [], []
    for clip, cases in _COUNTS.items():
        tracks, size = watcher.tracks(row := Survey(file=data / clip))
        for options, truth in cases:
            counts = counted(tracks, size, row.model_copy(update=options))
            exact += [getattr(counts, name) == count for name, count in truth.items()]
        seen = [(one.time, number) for number, track in tracks.items() for one in track.sightings]
        for time, count in _moments(clip, row):
            right.append(sorted(number for at, number in seen if at == time) == list(range(1, count + 1)))
    yield share("people-counting: counts that are exact", exact)
    yield share("people-tracks: frames with the right tracks", right)


def key_points(data: Path) -> Iterator[Figure]:
    model, found, empty = model_of(KEY_POINTS), [], []
    for clip in _PRESENT:
        times = [body["time"] for body in model.predict([{"file": data / clip}])[0]["bodies"]]
        for time, count in _moments(clip, Survey(file=data / clip)):
            found += [times.count(time) > body for body in range(count)]
            empty.append(times.count(time) <= count)
    yield share("body-key-points: bodies found", found)
    yield share("body-key-points: frames with no false body", empty)


def glasses(weights: Path) -> Iterator[Figure]:
    """Each person is judged by one portrait of each of the others."""
    encode = Encoder(weights)
    people = [
        Kept(person, "people", {"value": str(person in _WITH_GLASSES)}, {"vector": encode(picture)}, 0)
        for (person, take), picture in portraits().items()
        if take == 1
    ]
    traits = [
        Attribute("glasses", [other for other in people if other is not one]).trait([one.derived["vector"]])
        for one in people
    ]
    yield share(
        "person-attributes: glasses told rightly",
        [trait.value == one.fields["value"] for trait, one in zip(traits, people, strict=True)],
    )


def risky_ranges(weights: Path, data: Path) -> Iterator[Figure]:
    """Rivers from above stand in for a risky class. There are 10 examples of them, and 10 that are safe."""
    with zipfile.ZipFile(data / "images/eurosat.zip") as archive:
        scenes = {Path(name).stem: archive.read(name) for name in archive.namelist() if name.endswith(".jpg")}
    safe = ["Forest", "Residential", "AnnualCrop", "Highway"]
    examples = [Example(label="river", file=scenes[f"River_{at}"]) for at in range(1, 11)]
    examples += [Example(label="safe", file=scenes[f"{safe[at % 4]}_{at}"]) for at in range(1, 11)]
    stock_adapter(screener := Screener(weights), pictures=examples)
    truth = [10 <= second < 18 or 30 <= second < 35 for second in range(40)]
    shown = (scenes[f"{'River' if risky else safe[at % 4]}_{100 + at}"] for at, risky in enumerate(truth))
    ranges = screener.answer(
        Screening(file=video_of((Image.open(io.BytesIO(one)) for one in shown), 1))
    ).ranges
    flagged = [any(one.start < second < one.end for one in ranges) for second in range(len(truth))]
    yield share(
        "risky-video: risky frames within a range",
        [one for one, risky in zip(flagged, truth, strict=True) if risky],
    )
    yield share(
        "risky-video: harmless frames outside",
        [not one for one, risky in zip(flagged, truth, strict=True) if not risky],
    )


def clothes(data: Path) -> list[dict]:
    first = frames_in(data / TWO)[0]
    boxes = {"dress": (252, 114, 300, 266), "shirt": (298, 100, 348, 270)}
    return [
        {"attribute": "clothes", "value": value, "file": png(first.crop(box))} for value, box in boxes.items()
    ]


def _moments(clip: str, row: Survey) -> Iterator[tuple[float, int]]:
    for time, _ in row.file.frames(row.per_second):
        yield from ((round(time, 3), count) for start, end, count in _PRESENT[clip] if start <= time <= end)
