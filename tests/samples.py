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


def traffic(hours=24 * 14, cells=("north", "south")):
    """A daily wave for each cell. More hours give the same table with rows appended."""
    hour = np.repeat(np.arange(hours), len(cells))
    noise = np.random.default_rng(0).normal(0, 2, len(hour))
    return pd.DataFrame(
        {
            "at": pd.Timestamp("2024-01-01") + pd.to_timedelta(hour, "h"),
            "cell": np.tile(cells, hours),
            "load": (50 + 20 * np.sin(hour * np.pi / 12) + noise).round(2),
        }
    )


def blobs(rows=180):
    """Three groups of rows, far apart."""
    centres = np.array([[0, 0], [20, 0], [0, 20]])[np.arange(rows) % 3]
    return pd.DataFrame(
        (centres + np.random.default_rng(0).normal(size=(rows, 2))).round(3), columns=["x", "y"]
    )


def combinations(rows=600):
    """Six different rows, in many copies. More rows give the same table with rows appended."""
    which = np.random.default_rng(0).choice(6, rows, p=[0.4, 0.2, 0.15, 0.1, 0.1, 0.05])
    plans, regions = np.array(["basic", "talk", "stream"]), np.array(["north", "south", "east", "west"])
    return pd.DataFrame({"plan": plans[which // 2], "region": regions[[0, 1, 0, 2, 3, 2]][which]})
