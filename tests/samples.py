"""Small tables with a pattern that any model finds."""

import numpy as np
import pandas as pd

AGE, PLAN, TARGET = "年龄 (岁)", 'plan, "code"', "outcome"
CLASSES = ("$5", "007", "NA")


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
