"""Opens the images of a call, for the predictors that take one."""

import reprlib
from collections.abc import Iterator

from PIL import Image

from noria_components.runtime.images import open_image
from noria_components.runtime.rows import Rows
from noria_components.runtime.values import InputError, OversizedImage, TooManyPixels, file_in


def images_in(rows: Rows, column: str) -> Iterator[Image.Image]:
    """One at a time, so that memory does not grow with the call. A refusal names its row."""
    for number, row in enumerate(rows, 1):
        if column not in row:
            raise InputError(f'Row {number} has no column "{column}". Send the image in base64.')
        try:
            yield open_image(file_in(row[column]))
        except ValueError as error:
            cell = "the file" if isinstance(row[column], bytes) else reprlib.repr(row[column])
            refusal = TooManyPixels if isinstance(error, OversizedImage) else InputError
            raise refusal(f'Row {number}, column "{column}": {cell} {error}.') from None
