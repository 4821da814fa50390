"""The portal's chores: sources are pulled, and relays run, without a person."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import or_, select, update

from noria_core.context import Context, transaction
from noria_core.database.base import now
from noria_core.database.tables import Relay, Source
from noria_core.database.tables.sources import SourceKind
from noria_core.errors import NoriaError
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Settings
from noria_pipelines.sources.lookup import spec_of
from noria_pipelines.sources.pulling import pull
from noria_pipelines.sources.relaying import next_of, run_relay

# A source that does not answer holds up the others, so it is tried less often.
_AFTER_FAILURE_S = 60
# Each try may be a call that the gateway refuses, and counts.
_RELAY_REST = timedelta(seconds=15)

log = logging.getLogger(__name__)


def pull_due(settings: Settings) -> None:
    with transaction(settings, writing=False) as session:
        sources = session.scalars(select(Source).where(Source.kind != SourceKind.PUSH)).all()
    for source in filter(_is_due, sources):
        with _alone(settings, source, "pulled_at"):
            pull(Context(settings, SERVICE_USER, source.workspace), source)


def run_relays(settings: Settings) -> None:
    rested = or_(Relay.failed_at.is_(None), Relay.failed_at <= now() - _RELAY_REST)
    with transaction(settings, writing=False) as session:
        relays = session.scalars(select(Relay).where(rested).order_by(Relay.id)).all()
    for relay in relays:
        if next_of(context := Context(settings, SERVICE_USER, relay.workspace), relay):
            with _alone(settings, relay, "failed_at"):
                run_relay(context, relay.id)


def _is_due(source: Source) -> bool:
    every_s = spec_of(source).every_s
    pause = timedelta(seconds=max(every_s, _AFTER_FAILURE_S if source.problem else 0))
    return bool(every_s) and (source.pulled_at is None or source.pulled_at + pause <= now())


@contextmanager
def _alone(settings: Settings, row: Source | Relay, clock: str) -> Iterator[None]:
    """One failure must not stop the others. It is noted here, since the worker itself may have died."""
    try:
        yield
    except Exception as error:
        problem = str(error)
        if not isinstance(error, NoriaError):
            log.exception("A source or a relay failed, and will be tried again.")
            problem = "It failed. The portal's log says why."
        with transaction(settings) as session:
            session.execute(update(type(row)).filter_by(id=row.id).values({"problem": problem, clock: now()}))
