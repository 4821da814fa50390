"""Alerts on the installation: to `notify_urls`, `noria status` and the platform admins' pages."""

import logging
from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from noria_core.alerts import StandingAlert, changing_alerts, standing_alerts
from noria_core.context import transaction
from noria_core.database.base import now
from noria_core.database.tables import User
from noria_core.settings import Service, Settings
from noria_pipelines.messages import addressed, send_message

log = logging.getLogger(__name__)


def raise_alert(settings: Settings, name: str, message: str, subjects: Collection[str] = ()) -> None:
    """People are told once, and again for a new subject. Other calls only renew what is shown."""
    with changing_alerts(settings.paths) as alerts:
        standing = alerts.get(name)
        if standing is None or not set(subjects) <= set(standing.subjects):
            log.warning("%s", message)
            standing = StandingAlert(message=message, since=standing.since if standing else now())
        alerts[name] = standing.model_copy(update={"message": message, "subjects": tuple(subjects)})
    if not standing.sent:
        _send_once(settings, name)


def clear_alert(settings: Settings, name: str, message: str) -> None:
    """If `name` stands, end it, and tell those who were told of it."""
    with changing_alerts(settings.paths) as alerts:
        ended = alerts.pop(name, None)
    if ended and ended.sent:
        _tell(settings, "Noria: an alert is over", message)


def send_unsent(settings: Settings) -> None:
    """Try again where no address took the message."""
    for name, alert in standing_alerts(settings.paths).items():
        if not alert.sent:
            _send_once(settings, name)


def _send_once(settings: Settings, name: str) -> None:
    if (alert := _mark(settings, name, sent=True)) and not _tell(settings, "Noria: alert", alert.message):
        _mark(settings, name, sent=False)


def _mark(settings: Settings, name: str, *, sent: bool) -> StandingAlert | None:
    """None if it has been cleared or marked so meanwhile."""
    with changing_alerts(settings.paths) as alerts:
        if name not in alerts or alerts[name].sent == sent:
            return None
        alerts[name] = alerts[name].model_copy(update={"sent": sent})
        return alerts[name]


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
