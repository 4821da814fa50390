"""The forms that a model is taken away in, and what each is called."""

import re
from enum import StrEnum


class Format(StrEnum):
    WHEEL = "wheel"
    BENTO = "bento"
    MLFLOW = "mlflow"


def package_name(name: str) -> str:
    """What the wheel of the model `name` is imported as: `acme.churn` gives `acme_churn_model`."""
    words = "_".join(re.findall("[a-z0-9]+", name))
    return f"{words}_model" if words[:1].isalpha() else f"model_{words}".rstrip("_")


def file_name(name: str, version: int, form: Format) -> str:
    if form is Format.WHEEL:
        return f"{package_name(name)}-{version}-py3-none-any.whl"
    if form is Format.BENTO:
        return f"{name}-v{version}-bento.zip"
    return f"{name.rpartition('.')[2]}-v{version}.zip"
