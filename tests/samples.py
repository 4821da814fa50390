"""Small tables with a pattern that any model finds, and a photo."""

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

AGE, PLAN, TARGET = "年龄 (岁)", 'plan, "code"', "outcome"
CLASSES = ("$5", "007", "NA")
# Of the square in a photo as people see it, as fractions.
SQUARE = (0.25, 0.1, 0.75, 0.4)


def customers(rows=300):
    """Age decides the class. More rows give the same table with rows appended."""
    age = (np.random.default_rng(0).uniform(18, 90, rows)).round(2)
    return pd.DataFrame(
        {
            "customer_id": [f"{number:06}" for number in range(rows)],
            AGE: age,
            PLAN: np.random.default_rng(1).choice(["basic", "<b>plus</b>"], rows),
            TARGET: [class_at(value) for value in age],
        }
    )


def class_at(age):
    return CLASSES[int((float(age) - 18) // 24.01)]


def saved(frame, file, **options):
    frame.to_csv(file, index=False, **options)
    return file


def phone_photo(file):
    """Stored on its side, as a phone does."""
    image = Image.new("RGB", (300, 400), "white")
    ImageDraw.Draw(image).rectangle(
        [side * size for side, size in zip(SQUARE, image.size * 2, strict=True)], "red"
    )
    exif = Image.Exif()
    exif[0x0112] = 6
    image.rotate(90, expand=True).save(file, exif=exif)
    return file
