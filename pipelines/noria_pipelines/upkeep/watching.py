"""The portal's chore that raises and clears the alerts on the disk, the database and the nodes."""

import os

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from noria_components.tables.wording import listed
from noria_core.alerts import standing_alerts
from noria_core.context import transaction
from noria_core.database.tables import Node
from noria_core.nodes.clusters import Health
from noria_core.settings import Settings
from noria_pipelines.upkeep.alerts import clear_alert, raise_alert, send_unsent

_GIB = 2**30
_LOW_SHARE, _LEAST_BYTES, _ENOUGH_BYTES = 0.05, 2 * _GIB, 50 * _GIB
# A disk that hovers at the limit must not send a message at every look.
_RECOVERED = 1.25


def watch(settings: Settings) -> None:
    send_unsent(settings)
    _watch_disk(settings)
    try:
        _watch_nodes(settings)
    except DBAPIError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise_alert(settings, "database", f"Noria's database does not answer: {cause}")
    else:
        clear_alert(settings, "database", "Noria's database answers again.")


def _watch_disk(settings: Settings) -> None:
    root = settings.paths.root
    disk, margin = os.statvfs(root), _RECOVERED if "disk" in standing_alerts(settings.paths) else 1
    free, total = disk.f_bavail * disk.f_frsize, disk.f_blocks * disk.f_frsize
    room = f"The disk of {root} has {free / _GIB:.1f} of its {total / _GIB:,.1f} GiB free."
    advice = "Make room: `noria gc --dry-run` shows what nothing needs."
    if free < margin * min(max(total * _LOW_SHARE, _LEAST_BYTES), _ENOUGH_BYTES):
        raise_alert(settings, "disk", f"{room} {advice}")
    elif disk.f_favail < margin * disk.f_files * _LOW_SHARE:
        raise_alert(
            settings, "disk", f"The disk of {root} has room for {disk.f_favail:,} more files. {advice}"
        )
    else:
        clear_alert(settings, "disk", room)


def _watch_nodes(settings: Settings) -> None:
    """All share one alert, because Redis takes them all with it. A suspended node is down on purpose."""
    query = select(Node).filter_by(health=Health.UNHEALTHY, suspended=False).order_by(Node.name)
    with transaction(settings, writing=False) as session:
        lost = {node.name: node.trouble.rstrip(".")[:200] for node in session.scalars(query)}
    if not lost:
        return clear_alert(settings, "nodes", "No node is lost any more.")
    (first, trouble), *others = lost.items()
    more = f" Also lost: {listed([name for name, _ in others])}." if others else ""
    message = f'The node "{first}" is lost: {trouble}.{more} See `noria node list`.'
    return raise_alert(settings, "nodes", message, subjects=lost)
