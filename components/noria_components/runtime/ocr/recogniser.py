"""Reads one line of text with a network that was trained with CTC."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from noria_components.runtime.ocr.spelling import Spelling
from noria_components.runtime.sessions import open_session
from noria_core.records import Record

Floats = NDArray[np.float32]

# In heights. A longer line is squeezed, which bounds the memory that one image can take.
LONGEST_LINE = 200
# Out of 255. Paper alone is not stretched until its grain looks like ink.
_FAINTEST_INK = 24


class LineShape(Record):
    """How a line is given to a network."""

    height: int
    least_width: int = 0
    step: int = Field(1, description="A line is padded to a multiple of this width.")
    stretch: float = Field(1.0, description="Widens the line, so that narrow letters get enough steps.")
    tones: Literal["bgr", "ink"] = Field(description="Colours from -1 to 1, or grey with the paper at 0.")

    def width_of(self, size: tuple[float, float]) -> int:
        return max(1, round(self.height * min(self.stretch * size[0] / size[1], LONGEST_LINE)))

    def scaled(self, line: Image.Image) -> Image.Image:
        toned = line.convert("L") if self.tones == "ink" else line
        return toned.resize((self.width_of(line.size), self.height), Image.Resampling.BILINEAR)

    def pixels(self, scaled: Image.Image) -> Floats:
        """Channels, rows and columns."""
        values = np.asarray(scaled, dtype=np.float32)
        if self.tones == "ink":
            ink = values - np.median(values)
            values = ink[None] * (2 / max(float(np.abs(ink).max()), _FAINTEST_INK))
        else:
            values = bgr(scaled)
        padding = max(self.least_width - scaled.width, -scaled.width % self.step)
        return np.pad(values, ((0, 0), (0, 0), (0, padding)))


PP_OCR_SHAPE = LineShape(height=48, least_width=320, tones="bgr")


class Recognition(Record):
    shape: LineShape
    alphabet: tuple[str, ...] = Field(description="What the network's outputs stand for, after the blank.")
    spelling: Spelling = Spelling()


class Recogniser:
    def __init__(self, settings: Recognition, network: bytes, gpu_memory_mb: int = 0) -> None:
        self._settings, self.session = settings, open_session(network, gpu_memory_mb)
        self._input = self.session.get_inputs()[0].name
        self._alphabet = settings.alphabet or alphabet_of(self.session)

    def read(self, line: Image.Image) -> tuple[str, float]:
        """The text and the mean probability of its characters. Lines run alone, as padding has a say."""
        shape = self._settings.shape
        steps = self.session.run(None, {self._input: shape.pixels(shape.scaled(line))[None]})[0][0]
        text, score = decode(steps, self._alphabet)
        return self._settings.spelling.apply(text), score


def alphabet_of(session: Any) -> tuple[str, ...]:
    """PP-OCR's network carries its own."""
    return (*session.get_modelmeta().custom_metadata_map["character"].splitlines(), " ")


def bgr(image: Image.Image) -> Floats:
    """As PP-OCR's networks take an image."""
    return np.asarray(image, dtype=np.float32).transpose(2, 0, 1)[::-1] / np.float32(127.5) - np.float32(1)


def decode(steps: Floats, alphabet: tuple[str, ...]) -> tuple[str, float]:
    """From the probabilities at each step. Repeats that no blank parts are one character."""
    best = steps.argmax(axis=1)
    kept = np.flatnonzero((best > 0) & (np.diff(best, prepend=0) != 0))
    score = float(steps[kept, best[kept]].mean()) if len(kept) else 0.0
    return "".join(alphabet[code - 1] for code in best[kept]), score
