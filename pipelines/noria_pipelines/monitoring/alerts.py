"""Telling people about a scene, through Apprise."""

import logging
from urllib.parse import quote

from sqlalchemy import select

from noria_core.context import Context
from noria_core.database.tables import Monitor, Scene, User
from noria_core.settings import Service

_EMAIL = "{email}"

log = logging.getLogger(__name__)


def alert(context: Context, scene: Scene, title: str, body: str, page: str = "monitor") -> bool:
    """False if there are addresses, and none of them took the message."""
    if not (addresses := _addresses(context, scene)):
        return True
    from apprise import Apprise, NotifyFormat

    link = f"{context.settings.link_to(Service.PORTAL)}/w/{context.workspace}/scenes/{scene.code}/{page}"
    taken = [
        bool(Apprise(url).notify(f"{body}\n{link}", title=title, body_format=NotifyFormat.TEXT))
        for url in addresses
    ]
    if not all(taken):
        log.warning("%d of %d addresses did not take an alert on %s.", taken.count(False), len(taken), link)
    return any(taken)


def is_address(url: str) -> bool:
    from apprise import Apprise

    return len(Apprise(url.replace(_EMAIL, "someone@example.org"))) == 1


def _addresses(context: Context, scene: Scene) -> list[str]:
    """A URL that holds {email} reaches whoever made the scene."""
    monitor = context.first(context.select(Monitor).filter_by(scene_id=scene.id))
    urls = dict.fromkeys([*(context.settings.notify_urls or ()), *(monitor.addresses if monitor else ())])
    with context.reading() as session:
        email = session.scalar(select(User.email).filter_by(username=scene.created_by, active=True))
    return [url.replace(_EMAIL, quote(email or "", "@")) for url in urls if email or _EMAIL not in url]
