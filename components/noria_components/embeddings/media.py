"""Which frozen encoder suits a set of images or sounds, and its vectors of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from noria_components.answer_fields import Medium
from noria_components.embeddings.encoders import (
    COLUMNS,
    LAST,
    PHOTOS,
    SPEECH,
    THUMBNAILS,
    ImageEncoder,
    SoundEncoder,
)
from noria_components.embeddings.store import encoder_files
from noria_components.embeddings.vectors import embed
from noria_components.labels.media_table import FILE
from noria_components.runtime.embedding import Vectors

Sizes = Sequence[tuple[int, int] | None]

# Only a few lengths, so that a set which grows keeps its cached vectors.
_WINDOWS = (100, 200, 500, SPEECH.frames)
_MOST_TIMED, _FITTING = 100, 0.9


def frozen_vectors(reads: Medium, paths: Sequence[Path], sizes: Sizes, cache: Path) -> Vectors:
    """A row of length 1 for each file. Each file is named by its MD5."""
    encoder = image_encoder(sizes) if reads == "image" else sound_encoder(paths)
    vectors = embed(paths, encoder.step(FILE), encoder_files(encoder), cache)
    return vectors[:, COLUMNS[LAST]] if reads == "image" and paths else vectors


def typical_side(sizes: Sizes) -> float:
    """Of the longer side."""
    return float(np.median([max(size) for size in sizes if size] or [PHOTOS.side]))


def image_encoder(sizes: Sizes) -> ImageEncoder:
    """Small images gain nothing from being blown up, and run twice as fast."""
    return THUMBNAILS if typical_side(sizes) <= THUMBNAILS.side else PHOTOS


def sound_encoder(paths: Sequence[Path]) -> SoundEncoder:
    """With the shortest window that holds most of the sounds whole."""
    from noria_components.runtime.sounds import open_sound
    from noria_components.runtime.spectrograms import HOP

    lengths = []
    for path in sorted(paths)[:_MOST_TIMED]:
        # Embedding it says what is wrong with it.
        with suppress(ValueError):
            lengths.append(len(open_sound(path)) / HOP)
    needed = np.quantile(lengths or [0], _FITTING)
    return replace(SPEECH, frames=next((one for one in _WINDOWS if one >= needed), SPEECH.frames))
