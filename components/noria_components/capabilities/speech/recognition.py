"""Whisper hears only what Silero VAD takes for a voice, since it makes up words for silence and noise."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from faster_whisper import WhisperModel
from opencc import OpenCC

from noria_components.capabilities.answers import Segment
from noria_components.capabilities.progress import report_progress
from noria_components.capabilities.speech.cards import Dictation, Transcript
from noria_components.runtime.sessions import granted_threads
from noria_components.runtime.sounds import RATE, Samples

DECODING = {
    "vad_filter": True,
    "word_timestamps": True,
    # Led by its own earlier text, Whisper repeats a mistake for minutes.
    "condition_on_previous_text": False,
    # Only a passage that it cannot make out is decoded again, and then by chance.
    "temperature": (0.0, 0.4),
}
# The library holds the spectrum of all that it gets, at 20 MB a minute.
_PIECE, _CUT_WITHIN, _PAUSE = 300 * RATE, 20 * RATE, RATE // 5


def open_whisper(weights: Path) -> WhisperModel:
    return WhisperModel(str(weights), "cpu", compute_type="int8", cpu_threads=granted_threads())


class Recogniser:
    def __init__(self, weights: Path) -> None:
        self._whisper, self._simplifier = open_whisper(weights), OpenCC("t2s")

    def answer(self, row: Dictation) -> Transcript:
        language, sentences, words = None if row.language == "auto" else row.language, [], []
        for start, piece in pieces(row.file.samples):
            found, about = self._whisper.transcribe(piece, language, hotwords=row.hints or None, **DECODING)
            for sentence in found:
                language = about.language
                sentences.append(self._timed(sentence, sentence.text, start, language))
                words += [self._timed(word, word.word, start, language) for word in sentence.words]
                report_progress(start + sentence.end, row.file.seconds)
            report_progress(start + len(piece) / RATE, row.file.seconds)
        return Transcript(
            text=("" if language == "zh" else " ").join(str(one.text) for one in sentences),
            language=language,
            segments=sentences,
            words=words if row.words else None,
        )

    def _timed(self, part: Any, text: str, start: float, language: str) -> Segment:
        chance = part.probability if hasattr(part, "probability") else math.exp(part.avg_logprob)
        return Segment(
            start=round(start + part.start, 2),
            end=round(start + part.end, 2),
            text=(self._simplifier.convert(text) if language == "zh" else text).strip(),
            score=round(chance, 3),
        )


def pieces(samples: Samples) -> Iterator[tuple[float, Samples]]:
    """Each with its start in seconds. A long sound is cut where it is quietest."""
    start = 0
    while len(samples) - start > _PIECE:
        first = start + _PIECE - _CUT_WITHIN
        loudness = np.square(samples[first : first + _CUT_WITHIN]).reshape(-1, _PAUSE).sum(axis=1)
        end = first + int(loudness.argmin()) * _PAUSE + _PAUSE // 2
        yield start / RATE, samples[start:end]
        start = end
    yield start / RATE, samples[start:]
