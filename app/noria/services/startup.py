"""Watches the services come up: tells how far they are, and why one did not make it."""

import time
from collections.abc import Callable
from typing import NoReturn

from noria.services import logs, processes, supervisor
from noria.services.health import Probe
from noria.services.program import Program, load_programs
from noria_core.errors import NoriaError
from noria_core.home import Home
from noria_core.settings import Service

# Counted from the end of a service's setup: a download takes as long as the network makes it.
_PATIENCE_SECONDS = 300
_REMINDER_SECONDS = 10
_STEPS = ("Download", "Buil", "Applying")
_WHAT_NOW = "The other services keep running. `noria up` tries again, and `noria down` stops them."


class Startup:
    def __init__(self, home: Home, probe: Probe, on_event: Callable[[str], None]) -> None:
        self._home = home
        self._probe = probe
        self._on_event = on_event
        self._programs = load_programs(home)
        self._first_states = supervisor.states(home)
        self._began, self._began_at = time.monotonic(), time.time()
        self._waiting_since = dict.fromkeys(Service, self._began)
        self._told: dict[str, float] = {}

    def wait(self) -> None:
        waiting = [service for service in Service if self._programs_of(service)]
        while waiting := [service for service in waiting if not self._is_ready(service)]:
            time.sleep(0.5)
            self._require_no_exit()

    def _is_ready(self, service: Service) -> bool:
        programs = self._programs_of(service)
        now = time.monotonic()
        if setup := programs[0].pending_setup():
            self._waiting_since[service] = now
            self._tell_progress(setup.title, programs[0])
            return False
        fault = self._probe.fault(service)
        if fault is None:
            self._on_event(f"{service} is ready ({now - self._began:.0f} s)")
        elif service is Service.AIRFLOW and (error := self._probe.dag_error(since=self._began_at)):
            raise NoriaError(f"Airflow cannot import Noria's DAG:\n{error}\n{_WHAT_NOW}")
        elif now - self._waiting_since[service] > _PATIENCE_SECONDS:
            self._fail(programs[0], f"is not healthy after {_PATIENCE_SECONDS} s: {fault}")
        return fault is None

    def _programs_of(self, service: Service) -> list[Program]:
        return [program for program in self._programs if program.service == service]

    def _tell_progress(self, title: str, program: Program) -> None:
        now = time.monotonic()
        if title not in self._told:
            self._on_event(title)
        elif now - self._told[title] < _REMINDER_SECONDS:
            return
        else:
            self._on_event(f"{title} ({now - self._began:.0f} s){self._latest_step(program)}")
        self._told[title] = now

    def _latest_step(self, program: Program) -> str:
        """What the installer or a migration last did. Their other lines mean nothing to a user."""
        lines = (line.text.strip() for line in self._last_lines(program, 1))
        return next((f": {text[:70]}" for text in lines if text.startswith(_STEPS)), "")

    def _require_no_exit(self) -> None:
        states = supervisor.states(self._home)
        if not states or not self._first_states:
            raise NoriaError("The services were stopped while they were starting.")
        for program in self._programs:
            if states[program.name].ended_at != self._first_states[program.name].ended_at:
                self._fail(program, "exited while starting")

    def _fail(self, program: Program, what: str) -> NoReturn:
        lines = "\n".join(f"  {line.text}" for line in self._last_lines(program, 20))
        supervisor.stop_program(self._home, program.name)
        processes.end(lambda: processes.of_program(self._home, program.name), patience=2)
        raise NoriaError(
            f"{program.name} {what}. The end of its log (`noria logs {program.name}`):\n{lines}\n{_WHAT_NOW}"
        )

    def _last_lines(self, program: Program, count: int) -> list[logs.LogLine]:
        return logs.last_lines(logs.log_file(self._home, program.name), count)
