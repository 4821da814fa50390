"""Telling people about a scene."""

from sqlalchemy import select

from noria_core.context import Context
from noria_core.database.tables import Monitor, Scene, User
from noria_core.settings import Service
from noria_pipelines.messages import addressed, send_message


def alert(context: Context, scene: Scene, title: str, body: str, page: str = "monitor") -> bool:
    """False if there are addresses, and none of them took the message."""
    link = f"{context.settings.link_to(Service.PORTAL)}/w/{context.workspace}/scenes/{scene.code}/{page}"
    return send_message(_addresses(context, scene), title, body, link)


def _addresses(context: Context, scene: Scene) -> list[str]:
    """A URL that holds {email} reaches whoever made the scene."""
    monitor = context.first(context.select(Monitor).filter_by(scene_id=scene.id))
    with context.reading() as session:
        email = session.scalar(select(User.email).filter_by(username=scene.created_by, active=True))
    return addressed(
        [*(context.settings.notify_urls or ()), *(monitor.addresses if monitor else ())], [email]
    )
