"""Runs a guest's script in this process, which has paid for its imports. A real guest takes seconds."""

import contextlib
import io
import os
import runpy
import sys
from pathlib import Path

from noria_components.runtime.guest import side
from noria_components.runtime.guest.process import Declined, Guest
from noria_core.environments.guests import GuestFailed

_STARTERS = ("noria_components.importing.networks", "noria_components.importing.scikit")


def guests_in_process(monkeypatch):
    for module in _STARTERS:
        monkeypatch.setattr(f"{module}.run_guest", _run)
    monkeypatch.setattr(Guest, "_start", _start)
    monkeypatch.setattr(Guest, "call", _call)
    monkeypatch.setattr(Guest, "pid", os.getpid())
    monkeypatch.setattr(sys, "path", [*sys.path])


def _run(environment, script, arguments, *, inputs, outputs):
    outputs.mkdir()
    with contextlib.chdir(outputs), _failing(GuestFailed):
        runpy.run_path(str(script))["main"](*map(str, arguments))


def _start(guest):
    with _failing(GuestFailed):
        guest.answer = runpy.run_path(str(guest._script))["load"](Path(guest._folder), guest._settings)


def _call(guest, message, listener=None):
    with _failing(Declined):
        return _sent(guest.answer(_sent(message)))


def _sent(message):
    return side.unpack(io.BytesIO(side.pack(message)).read, sys.maxsize)


@contextlib.contextmanager
def _failing(failure):
    try:
        yield
    except (Exception, SystemExit) as error:
        raise failure(side._cause(error)) from error
