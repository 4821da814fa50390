"""Keeps votes counted while a project is being deleted.

Label Studio deletes a project with Django's signals switched off, for every thread. A vote that is cast
meanwhile is not counted, so its round never ends, and two deletions at once leave them off for good.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db.models.signals import ModelSignal
from projects import api

_silent = ContextVar("silent", default=False)


def silence_only_the_deleting_thread() -> None:
    ModelSignal.send = _unless_silent(ModelSignal.send, list)
    # Django loads every row before it deletes it if anything listens.
    ModelSignal.has_listeners = _unless_silent(ModelSignal.has_listeners, bool)
    api.temporary_disconnect_all_signals = _silence


@contextmanager
def _silence() -> Iterator[None]:
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)


def _unless_silent(method: Callable[..., Any], nothing: Callable[[], Any]) -> Callable[..., Any]:
    return lambda *args, **named: nothing() if _silent.get() else method(*args, **named)
