"""python -m benchmarks.serving [DATA] [--only PART ...] [--minutes N]"""

import argparse
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from benchmarks.figures import PUBLIC_DATA, Figure, report
from benchmarks.serving import endurance, models, speed, tiers
from benchmarks.serving.callers import post, post_file
from benchmarks.serving.servers import key_of

PARTS = ("tables", "images", "many", "first", "updates", "soak")


def parts(data: Path, minutes: float, scratch: Path) -> dict[str, Callable[[], list[Figure]]]:
    churn, land = models.churn(data, scratch / "churn"), scratch / "land"
    pictures, crowd = cache(lambda: models.land_use(data, land)), cache(lambda: tiers.Crowd(churn, scratch))

    def first() -> list[Figure]:
        row = post("/v1/models/table/predict", {"rows": churn.rows[:1]}, key_of("table"))
        image = post_file("/v1/models/image/predict", pictures()[0], key_of("image"))
        return [
            *tiers.first_answers("table", churn.folder, row, 1, scratch),
            *tiers.first_answers("image", land, image, 3, scratch),
        ]

    return {
        "tables": lambda: speed.tables(churn, scratch),
        "images": lambda: speed.images(land, pictures(), scratch),
        "many": lambda: tiers.many(crowd(), scratch),
        "first": first,
        "updates": lambda: endurance.updates(churn, scratch),
        "soak": lambda: endurance.soak(crowd(), minutes, scratch),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=PUBLIC_DATA)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--minutes", type=float, default=30, help="of the soak")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure = parts(options.data, options.minutes, Path(folder).resolve())
        report("serving", [figure for part in options.only for figure in measure[part]()])


if __name__ == "__main__":
    main()
