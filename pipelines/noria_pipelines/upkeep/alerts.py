"""Alerts on the installation: to `notify_urls`, `noria status` and the platform admins' pages."""

import logging
from collections.abc import Collection
from threading import Lock

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from noria_core.alerts import StandingAlert, changing_alerts, standing_alerts
from noria_core.context import transaction
from noria_core.database.base import now
from noria_core.database.tables import User
from noria_core.settings import Service, Settings
from noria_pipelines.messages import addressed, send_message

log = logging.getLogger(__name__)
# The portal's chores share the alerts, and one must not send what another is sending.
_telling = Lock()


def raise_alert(settings: Settings, name: str, message: str, subjects: Collection[str] = ()) -> None:
    """People are told once, and again for a new subject. Other calls only renew what is shown."""
    with _telling:
        with changing_alerts(settings.paths) as alerts:
            standing = alerts.get(name)
            if standing is None or not set(subjects) <= set(standing.subjects):
                log.warning("%s", message)
                standing = StandingAlert(message=message, since=standing.since if standing else now())
            alerts[name] = standing.model_copy(update={"message": message, "subjects": tuple(subjects)})
        if not standing.sent:
            _send(settings, name, message)


def clear_alert(settings: Settings, name: str, message: str) -> None:
    """If `name` stands, end it, and tell those who were told of it."""
    with _telling:
        with changing_alerts(settings.paths) as alerts:
            ended = alerts.pop(name, None)
        if ended and ended.sent:
            _tell(settings, "Noria: an alert is over", message)


def send_unsent(settings: Settings) -> None:
    """Try again where no address took the message."""
    with _telling:
        for name, alert in standing_alerts(settings.paths).items():
            if not alert.sent:
                _send(settings, name, alert.message)


def _send(settings: Settings, name: str, message: str) -> None:
    """It is marked afterwards: a portal that is killed meanwhile had better tell twice than never."""
    if _tell(settings, "Noria: alert", message):
        with changing_alerts(settings.paths) as alerts:
            if name in alerts:
                alerts[name] = alerts[name].model_copy(update={"sent": True})


def _tell(settings: Settings, title: str, message: str) -> bool:
    if not settings.notify_urls:
        return True
    emails = _admins_emails(settings)
    addresses = addressed(settings.notify_urls, emails or ())
    if emails is None and not addresses:
        return False
    return send_message(addresses, title, message, settings.link_to(Service.PORTAL))


def _admins_emails(settings: Settings) -> list[str | None] | None:
    """None while the database does not answer."""
    try:
        with transaction(settings, writing=False) as session:
            return list(session.scalars(select(User.email).filter_by(platform_admin=True, active=True)))
    except SQLAlchemyError:
        return None
