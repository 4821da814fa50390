from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from noria_components.capabilities.progress import as_batch
from noria_components.capabilities.shelves import Kept
from noria_components.capabilities.video.attributes import Attribute
from noria_components.capabilities.video.cards import Survey
from noria_components.capabilities.video.people import Counter, counted
from noria_components.capabilities.video.risks import ranges_of
from noria_components.capabilities.video.sampling import sampled
from noria_components.capabilities.video.tracking import Sighting, Tracker
from noria_components.runtime import InputError
from noria_core.errors import TooLarge

SIZE = (400, 200)
DOWN_THE_MIDDLE = [(0.5, 0), (0.5, 1)]
RIGHT_HALF = [(0.5, 0), (1, 0), (1, 1), (0.5, 1)]


def followed(score=lambda frame: 0.9, **walkers):
    """Each walker is a colour, with its x in each frame, or None. Their feet are on the bottom edge."""
    tracker = Tracker(0.8)
    for at, places in enumerate(zip(*walkers.values(), strict=True)):
        frame, seen = Image.new("RGB", SIZE, "white"), []
        for colour, x in zip(walkers, places, strict=True):
            if x is not None:
                ImageDraw.Draw(frame).rectangle(box := (x - 15, 100, x + 15, 200), colour)
                seen.append(Sighting(at / 3, box, score(at)))
        tracker.update(at / 3, frame, sorted(seen))
    return tracker.tracks()


def places_of(tracks):
    return [[one.centre[0] for one in track.sightings] for track in tracks.values()]


def counts(tracks, **options):
    return counted(tracks, SIZE, Survey.model_construct(**options))


@pytest.mark.parametrize(
    ("red", "blue"),
    [
        ([100, 140, 180, 220, 260], [300, 260, 220, 180, 140]),
        ([100, 140, 180, 140, 100], [300, 260, 220, 260, 300]),
    ],
    ids=["passing", "turning back"],
)
def test_walkers_who_meet_keep_their_tracks_though_no_boxes_overlap(red, blue):
    assert places_of(followed(red=red, blue=blue)) == [red, blue]


@pytest.mark.parametrize(("hidden", "count"), [(4, 1), (7, 2)])
def test_a_track_outlasts_only_a_short_absence(hidden, count):
    assert len(followed(red=[100, 110, *[None] * hidden, 150, 160])) == count


def test_someone_far_away_is_someone_else():
    assert places_of(followed(red=[30, 40, 370, 360])) == [[30, 40], [370, 360]]


def test_a_faint_box_goes_on_with_a_track_but_starts_none():
    tracks = followed(lambda at: 0.9 if at == 1 else 0.5, red=[100, 110, 120], blue=[300, None, 300])
    assert places_of(tracks) == [[110, 120]]


def test_what_is_seen_once_is_dropped_unless_there_is_one_frame():
    assert (len(followed(red=[None, 100, None])), len(followed(red=[100]))) == (0, 1)


@pytest.mark.parametrize(
    ("walk", "labels"),
    [
        ([260, 220, 180], ["entered"]),
        ([170, 200, 230, 190], ["exited", "entered"]),
        ([170, 198, 202, 198, 202, 198, 230], ["exited"]),
        ([170, 198, 202, 170], []),
        ([199, 201, 199, 201], []),
    ],
)
def test_a_crossing_counts_once_in_its_direction(walk, labels):
    found = counts(followed(red=walk), line=DOWN_THE_MIDDLE)
    assert [one.label for one in found.crossings] == labels
    assert (found.entered, found.exited) == (labels.count("entered"), labels.count("exited"))


def test_walking_round_the_end_of_a_line_is_no_crossing():
    tracks, short = followed(red=[260, 220, 180]), [(0.5, 0), (0.5, 0.8)]
    assert [counts(tracks, line=short, anchor=anchor).entered for anchor in ("feet", "centre")] == [0, 1]


def test_a_zone_counts_visitors_visits_and_the_most_at_once():
    tracks = followed(
        red=[170, 210, 198, 210, 170, 210], blue=[None, None, None, 380, 370, None], green=[30] * 6
    )
    found = counts(tracks, zone=RIGHT_HALF)
    assert (found.people, found.visitors, found.most_at_once, found.entered) == (3, 2, 2, None)
    assert [(round(one.start * 3), round(one.end * 3)) for one in found.visits] == [(1, 3), (3, 4), (5, 5)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"line": [(0, 0), (0, 0)]}, "are the same"),
        ({"zone": [(0, 0), (1, 1), (1, 0), (0, 1)]}, "crosses itself"),
    ],
)
def test_a_shape_that_counts_nothing_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Counter.__new__(Counter).answer(Survey.model_construct(**options))


def test_a_long_video_is_sent_to_a_batch():
    video = SimpleNamespace(seconds=60, frames=lambda per_second: per_second)
    with pytest.raises(TooLarge, match="noria batches new"):
        sampled(video, 3)
    with as_batch(lambda share: None):
        assert sampled(video, 3) == 3
    assert sampled(video, 2) == 2


def test_a_risky_range_reaches_to_the_harmless_frames_beside_it():
    scores = [(0.9, 0), (0.1, 0), (0.1, 0), (0.6, 0), (0.8, 0.7), (0.1, 0.7)]
    frames = [(time, {"fire": fire, "smoke": smoke}) for time, (fire, smoke) in enumerate(scores)]
    found = [(one.label, one.start, one.end, one.score) for one in ranges_of(frames, 0.5, 5.5)]
    assert found == [("fire", 0, 1, 0.9), ("fire", 2, 5, 0.8), ("smoke", 3, 5.5, 0.7)]


def test_an_attribute_follows_most_looks_and_may_be_unknown():
    axes = np.eye(384, dtype=np.float32)
    examples = [
        Kept(at, "people", {"value": value}, {"vector": axes[at]}, 0)
        for at, value in enumerate(("safe", "bare"))
    ]
    attribute = Attribute("headgear", examples)
    assert [attribute.trait(axes[looks]).value for looks in ([0, 0, 1], [1], [2])] == [
        "safe",
        "bare",
        "unknown",
    ]
