"""Alerts on the installation: to `notify_urls`, `noria status` and the platform admins' pages."""

import logging
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from noria_core.alerts import StandingAlert, changing_alerts, standing_alerts
from noria_core.context import transaction
from noria_core.database.base import now
from noria_core.database.tables import User
from noria_core.settings import Service, Settings
from noria_pipelines.messages import addressed, send_message

log = logging.getLogger(__name__)


def raise_alert(settings: Settings, name: str, message: str) -> None:
    """People are told once. Until `name` is cleared, further calls only renew what is shown."""
    with changing_alerts(settings.paths) as alerts:
        if name not in alerts:
            log.warning("%s", message)
        standing = alerts.get(name) or StandingAlert(message=message, since=now())
        alerts[name] = standing.model_copy(update={"message": message})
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
    emails: list[str | None] = []
    if settings.notify_urls:
        with suppress(SQLAlchemyError), transaction(settings, writing=False) as session:
            emails += session.scalars(select(User.email).filter_by(platform_admin=True, active=True))
    addresses = addressed(settings.notify_urls or (), emails)
    return send_message(addresses, title, message, settings.link_to(Service.PORTAL))
