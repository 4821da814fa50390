"""The kind that predicts a class for each image of a media table."""

from pathlib import Path

import pandas as pd

from noria_components.embeddings.encoders import PHOTOS, THUMBNAILS, Encoder
from noria_components.kinds.embedded import EmbeddedKind, Subject
from noria_components.labels.media_table import FILE, HEIGHT, KEY, LABEL, MD5, TYPE, WIDTH
from noria_components.tables.schema import IMAGE_CLASSIFICATION, ColumnType, Goal
from noria_components.tables.table import Table
from noria_components.tables.wording import counted, error, listed, warning

GOAL = Goal(target=LABEL, kind=IMAGE_CLASSIFICATION)


def find_images(table: Table, goal: Goal) -> Subject:
    if not {FILE, MD5, TYPE, WIDTH, HEIGHT} <= set(table.frame):
        message = f"{table.name} is a table, and {IMAGE_CLASSIFICATION} needs a zip or folder of images."
        return Subject(None, (error(message),))
    others = table.frame[FILE][~is_image(table.frame)].astype("str").tolist()
    if len(others) == len(table.frame):
        return Subject(None, (error(f"{table.name} holds no images to learn from."),), KEY)
    message = f"Training leaves out what is not an image, {counted(len(others), 'file')}: {listed(others)}."
    return Subject(FILE, (warning(message),) if others else (), KEY)


def is_image(frame: pd.DataFrame) -> pd.Series:
    # The MD5 becomes part of a path, so nothing else may pass for one.
    return (frame[TYPE] == "image") & frame[MD5].astype("str").str.fullmatch("[0-9a-f]{32}")


def read_paths(frame: pd.DataFrame, column: str, media: Path) -> pd.Series:
    return frame[MD5][is_image(frame)].astype(object).map(media.joinpath).reindex(frame.index)


def choose_encoder(frame: pd.DataFrame, column: str) -> Encoder:
    """Small images gain nothing from being blown up, and run twice as fast."""
    return THUMBNAILS if frame[[WIDTH, HEIGHT]].max(axis=1).median() <= THUMBNAILS.side else PHOTOS


# No table model reads an id, so among a model's inputs that type stands for a file.
CLASSIFICATION = EmbeddedKind(IMAGE_CLASSIFICATION, ColumnType.ID, find_images, read_paths, choose_encoder)
