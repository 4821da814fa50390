"""Who is online. A request is noted in memory, and the portal stores the notes now and then."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from pathlib import Path
from threading import Lock

from pydantic import Field
from sqlalchemy import func, select

from noria_core.context import Context, transaction
from noria_core.database.base import now
from noria_core.database.tables import Caller, Subscription, Visitor
from noria_core.records import Record
from noria_core.settings import Settings

ONLINE_MINUTES = 5

# By home, and then by workspace and account.
_unstored: defaultdict[Path, dict[tuple[str, str], datetime]] = defaultdict(dict)
_noting, _storing = Lock(), Lock()


class Users(Record):
    """Each account counts once, however many keys and browsers it uses."""

    online: int = Field(description=f"Those seen in the last {ONLINE_MINUTES} minutes.")
    total: int = Field(description="Those ever seen.")


def note_visit(context: Context) -> None:
    with _noting:
        _unstored[context.settings.paths.root][context.workspace, context.actor] = now()


def store_visits(settings: Settings) -> None:
    """The notes stay in memory until they are committed, so a reader finds each in one place or both."""
    with _storing:
        if not (visits := _visits(settings)):
            return
        with transaction(settings) as session:
            known = select(Visitor).where(Visitor.username.in_({username for _, username in visits}))
            rows = {(row.workspace, row.username): row for row in session.scalars(known)}
            for (workspace, username), at in visits.items():
                row = rows.get((workspace, username)) or Visitor(workspace=workspace, username=username)
                row.seen_at = at
                session.add(row)
        with _noting:
            since = _unstored[settings.paths.root].items() - visits.items()
            _unstored[settings.paths.root] = dict(since)


def callers_of(context: Context, listing_ids: Collection[int]) -> Users:
    return _count(_last_calls(context, listing_ids))


def users_of_market(context: Context, listing_ids: Collection[int]) -> Users:
    """The workspace's visitors, and whoever called one of these models."""
    noted = [
        (name, at) for (code, name), at in _visits(context.settings).items() if code == context.workspace
    ]
    stored = [(row.username, row.seen_at) for row in context.all(context.select(Visitor))]
    return _count([*noted, *stored, *_last_calls(context, listing_ids)])


def _visits(settings: Settings) -> dict[tuple[str, str], datetime]:
    with _noting:
        return dict(_unstored[settings.paths.root])


def _last_calls(context: Context, listing_ids: Collection[int]) -> list[tuple[str, datetime]]:
    query = select(Subscription.username, func.max(Caller.seen_at)).join(Caller)
    query = query.where(Subscription.listing_id.in_(listing_ids))
    with context.reading() as session:
        return [(name, at) for name, at in session.execute(query.group_by(Subscription.username))]


def _count(sightings: list[tuple[str, datetime]]) -> Users:
    since = now() - timedelta(minutes=ONLINE_MINUTES)
    online = {name for name, at in sightings if at >= since}
    return Users(online=len(online), total=len({name for name, _ in sightings}))
