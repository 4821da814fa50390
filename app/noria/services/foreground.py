"""Keeps one process alive for as long as the services run, which is what systemd and containers watch."""

import os
import signal
import socket
from collections.abc import Callable

from noria.services import processes, stack, supervisor
from noria_core.errors import NoriaError, Refusal
from noria_core.home import Home
from noria_core.settings import Settings

_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_ENDING_S = 30
_LOOK_S = 10


def run_until_stopped(
    settings: Settings, on_event: Callable[[str], None], on_ready: Callable[[bool], None]
) -> None:
    """Start the services, and stop them on a signal or a failure. `noria down` ends it too."""
    # Taken away, or the tools would tell systemd of their own starts and ends.
    systemd = os.environ.pop("NOTIFY_SOCKET", None)
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        on_ready(stack.up(settings, on_event))
        if systemd:
            _tell_ready(systemd)
        _wait_for_supervisor(settings.paths)
    except KeyboardInterrupt:
        _stop(settings)
    except Refusal:
        # Nothing was started. What runs in this home may be a site's gateway, or a node's jobs.
        raise
    except Exception:
        _stop(settings)
        raise


def _tell_ready(address: str) -> None:
    """The protocol of sd_notify(3), where `@` stands for an abstract socket."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        sender.sendto(b"READY=1", "\0" + address[1:] if address.startswith("@") else address)


def _wait_for_supervisor(home: Home) -> None:
    # A program that supervisor is launching carries its mark for a moment, and outlives it.
    while processes.wait_for(processes.of_program(home, supervisor.NAME), _LOOK_S):
        pass
    # It removes this file when it is asked to stop.
    if (home.run / "supervisor.pid").exists():
        raise NoriaError("Supervisor was killed, so the services were stopped. Start them again.")
    # `noria down` may still be ending jobs. A service manager would kill them if this process ended first.
    processes.wait_for(processes.of_home(home), _ENDING_S)


def _stop(settings: Settings) -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    stack.down(settings)
