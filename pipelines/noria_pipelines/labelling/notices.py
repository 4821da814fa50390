"""Telling people: on their page in the portal and, for reminders and endings, through Apprise."""

from collections.abc import Mapping
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_core.database.base import now
from noria_core.database.tables import Assignment, Desk, Notice, Round, User
from noria_core.settings import Service
from noria_pipelines.labelling.lookup import Work
from noria_pipelines.messages import EMAIL, addressed, send_message

_DAY = timedelta(days=1)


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
    emails = dict(work.rows(select(User.username, User.email).where(User.username.in_(messages))))
    link = f"{settings.link_to(Service.PORTAL)}/w/{work.row.workspace}/labelling"
    summary = "\n".join(f"{person}: {message}" for person, message in messages.items())
    send_message([url for url in settings.notify_urls if EMAIL not in url], work.plan.name, summary, link)
    own = [url for url in settings.notify_urls if EMAIL in url]
    for person, message in messages.items():
        send_message(addressed(own, [emails.get(person)]), work.plan.name, message, link)
