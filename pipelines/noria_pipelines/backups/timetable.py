"""Backups on a timetable. The archives' names say when the last was made, so a restart forgets nothing."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from croniter import croniter

from noria_core.database.base import now
from noria_core.errors import NoriaError
from noria_core.settings import Settings
from noria_pipelines.apart import apart
from noria_pipelines.backups.archive import SUFFIX
from noria_pipelines.backups.making import TIME_IN_NAMES, backups_folder, one_at_a_time, write_backup
from noria_pipelines.upkeep.alerts import clear_alert, raise_alert

ALERT = "backup"
RETRY = timedelta(minutes=15)
_NAME = f"noria-timetable-{TIME_IN_NAMES}{SUFFIX}"
_NAMES = f"noria-timetable-{'[0-9]' * 8}T{'[0-9]' * 6}Z{SUFFIX}"

log = logging.getLogger(__name__)


class Timetable:
    def __init__(self, settings: Settings, clock: Callable[[], datetime] = now) -> None:
        self._settings, self._clock, self._not_before = settings, clock, clock()

    def back_up_if_due(self) -> None:
        """A chore of the portal. Times that passed while it was down make one backup."""
        settings, moment = self._settings, self._clock()
        if not settings.backup_timetable:
            clear_alert(settings, ALERT, "Backups are no longer on a timetable.")
        elif moment >= self._not_before:
            try:
                self._back_up(settings.backup_timetable, moment)
            except Exception as error:
                if not isinstance(error, NoriaError | OSError):
                    log.exception("The backup failed.")
                self._not_before = self._clock() + RETRY
                raise_alert(settings, ALERT, f"The backup on the timetable failed. {error}")

    def _back_up(self, cron: str, moment: datetime) -> None:
        folder = backups_folder(self._settings)
        # One from the future, after a wrong clock, must not stand for all the times until then.
        earlier = [file for file in sorted(folder.glob(_NAMES)) if _time_of(file) <= moment]
        if earlier and croniter(cron, _time_of(earlier[-1])).get_next(datetime) > moment:
            return
        _write(self._settings, file := folder / moment.strftime(_NAME))
        for old in [*earlier, file][: -self._settings.backups_kept]:
            old.unlink(missing_ok=True)
        log.info("Backed up to %s.", file)
        clear_alert(self._settings, ALERT, f"The backup on the timetable worked again: {file}")


@apart
def _write(settings: Settings, file: Path) -> None:
    with one_at_a_time(settings.paths):
        write_backup(settings, file)


def _time_of(file: Path) -> datetime:
    return datetime.strptime(file.name, _NAME).replace(tzinfo=UTC)
