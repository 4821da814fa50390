"""Hours of the week and times of cron, in a named time zone."""

from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Literal, get_args
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, field_validator

from noria_core.records import Input

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
_SHORTHANDS = ("@hourly", "@daily", "@weekly", "@monthly", "@yearly")


def _known(name: str) -> str:
    if name != "UTC" and name not in available_timezones():
        raise ValueError("name a time zone such as UTC or Asia/Shanghai")
    return name


def _comes(cron: str) -> str:
    from croniter import CroniterError, croniter

    fields = cron.lower().split()
    # croniter also takes seconds, and a random "r" that would change each time the DAG is parsed.
    if cron.strip() not in _SHORTHANDS and (len(fields) != 5 or any(one[0] == "r" for one in fields)):
        raise ValueError("give the minute, hour, day, month and weekday, such as 30 6 * * 1-5, or @daily")
    try:
        croniter(cron := " ".join(fields), datetime.now(UTC)).get_next()
    except (CroniterError, ValueError) as error:
        raise ValueError("a field is out of range, or names a day that never comes") from error
    return cron


TimeZone = Annotated[str, AfterValidator(_known)]
Cron = Annotated[str, Field(max_length=200), AfterValidator(_comes)]


class Hours(Input):
    """Hours that end before they start run past midnight."""

    days: tuple[Day, ...] = Field(DAYS, min_length=1, description="On which it starts.")
    start: time
    end: time

    @field_validator("start", "end")
    @classmethod
    def _local(cls, moment: time) -> time:
        if moment.tzinfo:
            raise ValueError("give the time without a zone, and set the timezone beside the timetable")
        return moment

    def holds(self, local: datetime) -> bool:
        today, yesterday = DAYS[local.weekday()], DAYS[(local - timedelta(days=1)).weekday()]
        if self.start < self.end:
            return today in self.days and self.start <= local.time() < self.end
        return (
            today if local.time() >= self.start else yesterday if local.time() < self.end else ""
        ) in self.days
