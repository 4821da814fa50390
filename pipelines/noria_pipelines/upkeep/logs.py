"""The logs that supervisor does not write, and so does not rotate."""

import time
from collections.abc import Iterator
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from noria_core.home import Home
from noria_core.settings import Service
from noria_pipelines.upkeep.garbage.waste import Waste, idle

_DAY_S = 24 * 3600
# Airflow adds a folder for each run, and one for each day of parsing, and never removes one.
_KEPT_DAYS = {"logs/dag_id=*/run_id=*": 30, "parsing-logs/[0-9]*": 2}
_MOST_BYTES, _BACKUPS = 5 << 20, 2


def rotate_logs(home: Home) -> None:
    for waste in old_logs(home):
        waste.free()
    with suppress(FileNotFoundError):
        if (file := home.logs / "scale-hook.log").stat().st_size > _MOST_BYTES:
            RotatingFileHandler(file, backupCount=_BACKUPS, delay=True).doRollover()


def old_logs(home: Home) -> Iterator[Waste]:
    for pattern, days in _KEPT_DAYS.items():
        yield from idle("logs", home.service(Service.AIRFLOW).glob(pattern), time.time() - days * _DAY_S)
