"""Describes each person in a video by the workspace's own examples."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from noria_components.capabilities.answers import Check
from noria_components.capabilities.image.encoder import Encoder
from noria_components.capabilities.image.sensitive import Classes
from noria_components.capabilities.image.similar import vectors_of
from noria_components.capabilities.landmarks import area
from noria_components.capabilities.shelves import Derived, Kept, Shelf
from noria_components.capabilities.video.cards import Described, Descriptions, Footage, Sample, Trait
from noria_components.capabilities.video.people import box_of, stay_of
from noria_components.capabilities.video.tracking import Track, Tracker
from noria_components.capabilities.video.watching import Watcher
from noria_components.runtime.embedding import Vectors

UNKNOWN = "unknown"
_LEAST_SCORE = 0.25
_LOOK_EVERY_S = 1.0


def prepare(published: Path, weights: Path) -> None:
    from noria_components.capabilities.image import exports

    exports.detector(published, weights)
    exports.encoder(published, weights)


class Attribute:
    def __init__(self, name: str, examples: Sequence[Kept]) -> None:
        self.name, self.values = name, sorted({one.fields["value"] for one in examples})
        # By their places, since `Classes` gives one name a meaning of its own.
        self._classes = Classes(
            vectors_of(examples), [str(self.values.index(one.fields["value"])) for one in examples]
        )

    def trait(self, looks: Sequence[Vectors]) -> Trait:
        scores = np.zeros(len(self.values))
        for look in looks:
            for place, score in self._classes.scores(look).items():
                scores[int(place)] += score / len(looks)
        value = self.values[scores.argmax()] if scores.max() >= _LEAST_SCORE else UNKNOWN
        return Trait(attribute=self.name, value=value, score=round(scores.max(), 4))


class Describer(Watcher):
    def __init__(self, weights: Path) -> None:
        super().__init__(weights)
        self._encode = Encoder(weights)

    def derive(self, entry: Sample) -> Derived:
        return {"vector": self._encode(entry.file)}

    def restock(self, shelf: Shelf) -> None:
        examples = defaultdict(list)
        for one in shelf.entries("people"):
            examples[one.fields["attribute"]].append(one)
        attributes = [Attribute(name, some) for name, some in sorted(examples.items())]
        self._attributes = [one for one in attributes if len(one.values) > 1]
        lacking = [one.name for one in attributes if len(one.values) == 1] or ["attributes"] * (
            not attributes
        )
        detail = "The shelf needs examples of two values or more."
        self._checks = [Check(name=name, result="not made", detail=detail) for name in lacking]

    def answer(self, row: Footage) -> Descriptions:
        tracker = Tracker(row.threshold)
        looks, looked_at = defaultdict[Track, list[Vectors]](list), dict[Track, float]()
        for frame, placed in self.watch(row, tracker):
            for track, seen in placed if self._attributes else ():
                # The longer someone stays, the less another look adds.
                pause = _LOOK_EVERY_S * len(looks[track])
                if seen.score >= row.threshold and seen.time >= looked_at.get(track, 0) + pause:
                    left, top, right, bottom = seen.xyxy
                    looks[track].append(self._encode(frame.crop((left, top, right + 1, bottom + 1))))
                    looked_at[track] = seen.time
        people = [self._described(number, track, looks[track]) for number, track in tracker.tracks().items()]
        return Descriptions(people=len(people), tracks=people, checks=self._checks)

    def _described(self, number: int, track: Track, looks: Sequence[Vectors]) -> Described:
        traits = [attribute.trait(looks) for attribute in self._attributes]
        return Described(
            **stay_of(number, track),
            text=", ".join(f"{one.attribute}: {one.value}" for one in traits) or None,
            attributes=traits,
            box=box_of(number, max(track.sightings, key=lambda seen: area(seen.xyxy))),
        )
