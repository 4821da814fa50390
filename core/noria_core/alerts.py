"""The installation's standing alerts, kept where a full disk and a lost database cannot stop them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from threading import Lock

from pydantic import TypeAdapter, ValidationError

from noria_core.home import Home
from noria_core.locks import lock
from noria_core.records import Record

# The file is padded to this size and overwritten in place, which takes no free space.
_ROOM = 64 * 1024


class StandingAlert(Record):
    message: str
    since: datetime
    sent: bool = False
    subjects: tuple[str, ...] = ()


_ALERTS = TypeAdapter(dict[str, StandingAlert])
_unwritten: dict[Path, dict[str, StandingAlert]] = {}
_changing = Lock()


def standing_alerts(home: Home) -> dict[str, StandingAlert]:
    if (kept := _unwritten.get(_file(home))) is not None:
        return dict(kept)
    try:
        return _ALERTS.validate_json(_file(home).read_bytes())
    except (FileNotFoundError, ValidationError):
        return {}


@contextmanager
def changing_alerts(home: Home) -> Iterator[dict[str, StandingAlert]]:
    """Where even that write fails, this process remembers the change."""
    file = _file(home)
    with _changing, ExitStack() as held:
        with suppress(OSError):
            held.enter_context(lock(file))
        alerts = standing_alerts(home)
        yield alerts
        try:
            _overwrite(file, _ALERTS.dump_json(alerts))
            _unwritten.pop(file, None)
        except OSError:
            _unwritten[file] = alerts


def _overwrite(file: Path, content: bytes) -> None:
    with file.open("r+b") as stream:
        stored = stream.read()
        if stored != (padded := content.ljust(max(_ROOM, len(stored)))):
            stream.seek(0)
            stream.write(padded)


def _file(home: Home) -> Path:
    return home.run / "alerts.json"
