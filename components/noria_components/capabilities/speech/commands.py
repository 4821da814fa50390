"""Hears a command by the likeness of Whisper's frames to those of the shelf's examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from noria_components.capabilities.answers import Segment
from noria_components.capabilities.progress import report_progress
from noria_components.capabilities.shelves import Derived, Shelf
from noria_components.capabilities.speech.cards import Example, Heard, Utterance
from noria_components.capabilities.speech.recognition import open_whisper
from noria_components.capabilities.speech.warping import Frames, best_run
from noria_components.runtime.sounds import RATE, Samples
from noria_components.runtime.values import InputError

FRAME = RATE // 50
_VOICE = VadOptions(threshold=0.3, min_silence_duration_ms=300, speech_pad_ms=200)
_LONGEST_S, _SHORTEST_S = 3, 0.1
# Frames change with their place, so a window is not much longer than a command.
_MARGIN, _LEAST_WINDOW = RATE // 5, 2 * RATE
# A frame belongs to the command if it is within 30 dB of the loudest.
_QUIET = 1e-3
_NEAREST = 2


class Listener:
    def __init__(self, weights: Path) -> None:
        self._whisper = open_whisper(weights)

    def derive(self, entry: Example) -> Derived:
        if not (found := voiced(entry.file.samples)):
            raise InputError("No voice is heard in the file.")
        samples = entry.file.samples[found[0].start : found[-1].stop]
        power = np.square(samples[: len(samples) // FRAME * FRAME]).reshape(-1, FRAME).mean(axis=1)
        loud = np.flatnonzero(power >= _QUIET * power.max(initial=0))
        if not len(loud) or not _SHORTEST_S <= (loud[-1] - loud[0] + 1) * FRAME / RATE <= _LONGEST_S:
            raise InputError(
                f"An example must be said in {_SHORTEST_S} to {_LONGEST_S} seconds. Say the command alone."
            )
        return {"frames": self.frames(samples)[loud[0] : loud[-1] + 1].astype(np.float16)}

    def restock(self, shelf: Shelf) -> None:
        self._examples: defaultdict[str, list[Frames]] = defaultdict(list)
        for kept in shelf.entries():
            self._examples[kept.fields["command"]].append(kept.derived["frames"].astype(np.float32))

    def answer(self, row: Utterance) -> Heard:
        found = []
        for window in self._windows(row.file.samples) if self._examples else ():
            frames = self.frames(row.file.samples[window])
            found += [_match(name, own, frames, window.start / RATE) for name, own in self._examples.items()]
            report_progress(window.stop, len(row.file.samples))
        matches = apart([one for one in found if (one.score or 0) >= row.least])
        return Heard(
            command=str(matches[0].label) if matches else "",
            matches=sorted(matches, key=lambda one: one.start),
        )

    def frames(self, samples: Samples) -> Frames:
        """One of length 1 for each 20 ms."""
        levels = self._whisper.feature_extractor(np.pad(samples / (np.abs(samples).max() or 1), _MARGIN))
        states = np.array(self._whisper.encode(levels))[0, _MARGIN // FRAME :][: len(samples) // FRAME + 1]
        frames: Frames = states / np.linalg.norm(states, axis=1, keepdims=True)
        return frames

    def _windows(self, samples: Samples) -> Iterator[slice]:
        """They overlap by half, so each command lies whole in one."""
        longest = max(len(one) for own in self._examples.values() for one in own)
        length = max(3 * longest * FRAME, _LEAST_WINDOW)
        for stretch in voiced(samples):
            for start in range(
                stretch.start, max(stretch.stop - length // 2, stretch.start + 1), length // 2
            ):
                yield slice(start, min(start + length, stretch.stop))


def voiced(samples: Samples) -> list[slice]:
    """The detector needs a moment to notice a voice, which a clip that is cut close does not give it."""
    found = get_speech_timestamps(np.pad(samples, RATE // 2), _VOICE)
    ends = np.clip([(one["start"] - RATE // 2, one["end"] - RATE // 2) for one in found], 0, len(samples))
    return [slice(start, stop) for start, stop in ends.tolist() if start < stop]


def _match(command: str, examples: Sequence[Frames], frames: Frames, offset: float) -> Segment:
    runs = sorted((best_run(example, frames) for example in examples), reverse=True)[:_NEAREST]
    start, end = (round(offset + frame * FRAME / RATE, 2) for frame in (runs[0][1], runs[0][2] + 1))
    score = max(float(np.mean([run[0] for run in runs])), -1)
    return Segment(start=start, end=end, label=command, score=round(score, 3))


def apart(matches: Sequence[Segment]) -> list[Segment]:
    """The best first, without those that overlap a better one."""
    kept: list[Segment] = []
    for match in sorted(matches, key=lambda one: -(one.score or 0)):
        if all(min(match.end, one.end) - max(match.start, one.start) < _SHORTEST_S for one in kept):
            kept.append(match)
    return kept
