"""The time ranges of a video that are like the workspace's examples of a risky class."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from noria_components.capabilities.answers import Segment
from noria_components.capabilities.image.sensitive import Scorer
from noria_components.capabilities.language.risks import check_of, cleared
from noria_components.capabilities.video.cards import Ranges, Screening
from noria_components.capabilities.video.sampling import sampled

_COST = 0.5

Scores = tuple[float, Mapping[str, float]]


class Screener(Scorer):
    def answer(self, row: Screening) -> Ranges:
        frames = [(time, self.scores(frame)) for time, frame in sampled(row.file, row.per_second, _COST)]
        ranges = ranges_of(frames, row.threshold, row.file.seconds)
        checks = [check_of("pictures", len(frames[0][1]), ranges)]
        label = str(max(ranges, key=lambda one: one.score or 0).label) if ranges else cleared(checks)
        return Ranges(label=label, risky=bool(ranges), checks=checks, ranges=ranges)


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
