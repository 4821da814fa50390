"""The time ranges of a video that are like the workspace's examples of a risky class."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from noria_components.capabilities.answers import Item, Segment
from noria_components.capabilities.image.sensitive import Scorer
from noria_components.capabilities.language.cards import SAFE
from noria_components.capabilities.language.risks import check_of
from noria_components.capabilities.video.cards import Ranges, Screening
from noria_components.capabilities.video.sampling import sampled

_COST = 0.5

Scores = tuple[float, Mapping[str, float]]


class Screener(Scorer):
    def answer(self, row: Screening) -> Ranges:
        frames = [(time, self.scores(frame)) for time, frame in sampled(row.file, row.per_second, _COST)]
        ranges = ranges_of(frames, row.threshold, row.file.seconds)
        peaks = {one.label: one.score for one in sorted(ranges, key=lambda one: one.score or 0)}
        found = sorted(
            (Item(text=label, score=score) for label, score in peaks.items()), key=lambda one: -one.score
        )
        checks = [check_of("pictures", len(frames[0][1]), found)]
        return Ranges(label=found[0].text if found else SAFE, risky=bool(found), checks=checks, ranges=ranges)


def ranges_of(frames: Sequence[Scores], threshold: float, seconds: float) -> list[Segment]:
    """What lies between two frames was not seen, so a range reaches to the harmless frame on each side."""
    times, found = [frames[0][0], *(time for time, _ in frames), max(seconds, frames[-1][0])], []
    for label in frames[0][1]:
        scored = enumerate((scores[label] for _, scores in frames), 1)
        for risky, run in groupby(scored, key=lambda pair: pair[1] >= threshold):
            if risky:
                places, scores = zip(*run, strict=True)
                start, end = round(times[places[0] - 1], 3), round(times[places[-1] + 1], 3)
                found.append(Segment(start=start, end=end, label=label, score=max(scores)))
    return sorted(found, key=lambda one: one.start)
