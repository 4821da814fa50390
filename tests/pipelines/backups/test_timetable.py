from datetime import UTC, datetime

import pytest

from noria_core.alerts import standing_alerts
from noria_core.errors import Refusal
from noria_core.settings import load_settings
from noria_pipelines.backups.archive import read_manifest
from noria_pipelines.backups.making import back_up
from noria_pipelines.backups.timetable import Timetable


class Days:
    """A portal that backs up at 02:30, and a clock."""

    def __init__(self, settings, folder):
        wanted = {"backup_timetable": "30 2 * * *", "backup_folder": folder, "backups_kept": 2}
        self.settings, self.now = settings.model_copy(update=wanted), datetime(2030, 1, 1, tzinfo=UTC)
        self.restart()

    def restart(self):
        self._timetable = Timetable(self.settings, lambda: self.now)

    def at(self, day, hour, minute=0):
        """The days and times of the archives afterwards."""
        self.now = self.now.replace(day=day, hour=hour, minute=minute)
        self._timetable.back_up_if_due()
        return [file.name[22:29] for file in sorted(self.settings.backup_folder.glob("*-timetable-*"))]


def test_each_time_makes_one_backup_and_only_the_timetables_old_ones_go(settings, tmp_path):
    days = Days(settings, tmp_path)
    by_hand = back_up(days.settings).file
    assert days.at(1, 12) == ["01T1200"]
    assert days.at(2, 2, 29) == ["01T1200"]
    assert days.at(2, 2, 30) == ["01T1200", "02T0230"]
    days.restart()
    assert days.at(2, 23) == ["01T1200", "02T0230"]
    assert days.at(9, 8) == days.at(9, 9) == ["02T0230", "09T0800"]
    assert by_hand.exists()
    assert [read_manifest(file).files for file in tmp_path.iterdir()] == [3, 3, 3]


def test_a_failure_raises_an_alert_and_costs_no_archive_until_a_later_try_works(settings, tmp_path):
    days = Days(settings, tmp_path)
    days.at(1, 3)
    kept = days.at(2, 3)
    (unmounted := settings.paths.root / "workspaces").symlink_to("nowhere")
    assert days.at(3, 3) == kept
    assert "workspaces cannot be copied" in standing_alerts(settings.paths)["backup"].message
    unmounted.unlink()
    assert days.at(3, 3, 14) == kept
    assert days.at(3, 3, 15) == ["02T0300", "03T0315"]
    assert standing_alerts(settings.paths) == {}


def test_no_timetable_makes_no_backup_and_a_wrong_one_is_refused(settings, monkeypatch):
    Timetable(settings).back_up_if_due()
    assert not (settings.paths.root / "backups").exists()
    monkeypatch.setenv("NORIA_BACKUP_TIMETABLE", "nightly")
    with pytest.raises(Refusal, match=r"backup_timetable.*minute, hour"):
        load_settings()
