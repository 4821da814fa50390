"""Accuracy on the published test part of the Free Spoken Digit Dataset."""

from pathlib import Path
from zipfile import ZipFile

from benchmarks.figures import Figure
from benchmarks.vision.classes import Labelled, classify
from noria_components.embeddings.encoders import SPEECH

BUDGET_S, TARGET = 180, 0.95
_TEST_TAKES = 5


def measure(data: Path, scratch: Path, budget_s: float | None = None) -> list[Figure]:
    return classify("fsdd", read(data), SPEECH, scratch, budget_s or BUDGET_S, TARGET)


def read(data: Path) -> list[Labelled]:
    files = []
    with ZipFile(data / "speech/fsdd.zip") as archive:
        for path in (Path(name) for name in archive.namelist() if name.endswith(".wav")):
            digit, _, take = path.stem.split("_")
            files.append(Labelled(path.name, digit, archive.read(path.as_posix()), int(take) < _TEST_TAKES))
    return files
