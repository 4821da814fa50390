"""Opens the images of a call, for the predictors that take one."""

from collections.abc import Iterator

from PIL import Image

from noria_components.runtime.images import open_image
from noria_components.runtime.rows import Rows, bad_cell
from noria_components.runtime.values import InputError, file_in


def images_in(rows: Rows, column: str) -> Iterator[Image.Image]:
    """One at a time, so that memory does not grow with the call. A refusal names its row."""
    for number, row in enumerate(rows, 1):
        if column not in row:
            raise InputError(f'Row {number} has no column "{column}". Send the image in base64.')
        try:
            yield open_image(file_in(row[column]))
        except ValueError as error:
            raise bad_cell(row, number, column, error) from None
