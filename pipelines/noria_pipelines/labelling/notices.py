"""Telling people: on their page in the portal and, for reminders and endings, through Apprise."""

import logging
from collections.abc import Mapping
from datetime import timedelta
from urllib.parse import quote

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_core.database.base import now
from noria_core.database.tables import Assignment, Desk, Notice, Round, User
from noria_core.settings import Service
from noria_pipelines.labelling.lookup import Work

_EMAIL = "{email}"
_DAY = timedelta(days=1)

log = logging.getLogger(__name__)


def add(session: Session, work: Work, person: str, message: str) -> None:
    session.add(Notice(workspace=work.row.workspace, assignment_id=work.id, person=person, message=message))


def remind(work: Work, row: Round) -> None:
    """Those who have items left, at the reminder time and then at that time each day."""
    first, last = work.plan.remind_at, work.row.reminded_at
    if first is None or first > now() or (last and last >= first + (now() - first) // _DAY * _DAY):
        return
    desks = work.context.all(work.context.select(Desk).filter_by(round_id=row.id))
    left = {desk.person: desk.total - desk.done for desk in desks if desk.done < desk.total}
    messages = {person: f"A reminder: items waiting for you: {count:,}." for person, count in left.items()}
    with work.context.writing() as session:
        session.get_one(Assignment, work.id).reminded_at = now()
        for person, message in messages.items():
            add(session, work, person, message)
    send(work, messages)


def send(work: Work, messages: Mapping[str, str]) -> None:
    """A URL that holds {email} reaches each person who has an address. Any other gets one message on all."""
    settings = work.context.settings
    if not (settings.notify_urls and messages):
        return
    from apprise import Apprise, NotifyFormat

    emails = dict(work.rows(select(User.username, User.email).where(User.username.in_(messages))))
    link = f"{settings.link_to(Service.PORTAL)}/w/{work.row.workspace}/labelling"
    summary = "\n".join(f"{person}: {message}" for person, message in messages.items())
    for number, url in enumerate(settings.notify_urls, 1):
        own = [
            (url.replace(_EMAIL, quote(emails[one], "@")), text)
            for one, text in messages.items()
            if emails.get(one)
        ]
        for address, body in own if _EMAIL in url else [(url, summary)]:
            sent = Apprise(address).notify(
                f"{body}\n{link}", title=work.plan.name, body_format=NotifyFormat.TEXT
            )
            if not sent:
                log.warning("Address %d of notify_urls did not take a message.", number)
