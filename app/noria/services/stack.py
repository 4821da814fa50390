"""Starts, stops and inspects all the services of one home."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from ipaddress import IPv4Address

import psutil
from filelock import FileLock
from pydantic import HttpUrl

from noria.services import airflow, label_studio, mlflow, ports, processes, supervisor
from noria.services.environment import service_environment
from noria.services.health import Probe, loopback_client
from noria.services.program import STOP_SECONDS, Program, load_programs
from noria.services.startup import Startup
from noria_core.alerts import standing_alerts
from noria_core.collector import module_command
from noria_core.errors import NoriaError, Refusal
from noria_core.home import Home
from noria_core.records import Record
from noria_core.secrets import load_secrets
from noria_core.settings import GATEWAY_NUMBER, HOST, Service, Settings

_OWN_MODULES = {Service.PORTAL: "noria.portal", Service.GATEWAY: "noria_serving"}


class ServiceStatus(Record):
    url: str
    healthy: bool


class StackStatus(Record):
    services: dict[Service, ServiceStatus]
    problems: list[str]
    alerts: list[str]

    @property
    def healthy(self) -> bool:
        return all(service.healthy for service in self.services.values())


def as_running(settings: Settings) -> Settings:
    """`settings`, with the addresses that this home's services really have, if they run."""
    if (port := processes.running_port(settings.paths)) is None:
        return settings
    started_with = load_programs(settings.paths)[-1].environment
    given = {name: started_with.get(f"NORIA_{name.upper()}") for name in ("public_url", "label_studio_url")}
    urls = {name: url and HttpUrl(url) for name, url in given.items()}
    listen = IPv4Address(started_with.get("NORIA_LISTEN", HOST))
    gateways = int(started_with.get("NORIA_GATEWAYS", 1))
    return settings.model_copy(update={"port": port, "listen": listen, "gateways": gateways, **urls})


def up(settings: Settings, on_event: Callable[[str], None]) -> bool:
    """Start whatever does not run, and return when all is healthy. False if nothing had to be started."""
    home = settings.paths
    home.check_format()
    if home.site_file.exists():
        raise Refusal(f"{home.root} holds a remote site's gateway. Set NORIA_HOME to another folder.")
    home.create()
    with services_lock(home):
        if states := supervisor.states(home):
            stopped = [name for name, state in states.items() if state.is_stopped and not state.pid]
            for name in stopped:
                supervisor.start_program(home, name)
            started = bool(stopped)
        else:
            _start(settings, on_event)
            started = True
    if started or not status(settings).healthy:
        with loopback_client() as client:
            Startup(home, Probe(client, as_running(settings), load_secrets(home)), on_event).wait()
    return started


def down(settings: Settings) -> bool:
    """End every process of this home, jobs included. False if there was none."""
    home = settings.paths
    if not processes.of_home(home):
        return False
    # The folder may have been deleted under the running services.
    home.run.mkdir(parents=True, exist_ok=True)
    with services_lock(home):
        known = processes.of_home(home)
        # Supervisor goes first, or it would restart what is ended.
        supervisors = processes.of_program(home, supervisor.NAME)
        for process in supervisors:
            with suppress(psutil.Error):
                process.terminate()
        processes.wait_for(supervisors, STOP_SECONDS + 5)
        processes.end(lambda: list({*processes.wait_for(known, 0), *processes.of_home(home)}), patience=5)
        if left := processes.of_home(home):
            raise NoriaError(f"These processes did not end when killed: {[process.pid for process in left]}.")
        processes.forget_sessions(home)
    return True


def status(settings: Settings) -> StackStatus:
    """Only this home's services count: what answers on the same ports may belong to another."""
    settings.paths.check_format()
    if processes.running_port(settings.paths) is None:
        return _status(settings, healthy=set(), problems=[])
    settings = as_running(settings)
    home = settings.paths
    states = supervisor.states(home)
    problems = [] if states else ["Supervisor is gone, so nothing restarts what dies. Run `noria up`."]
    dead = {
        program.service: f"{program.name} is not running"
        for program in load_programs(home)
        if states and not states[program.name].pid
    }
    with loopback_client() as client:
        probe = Probe(client, settings, load_secrets(home))
        faults = {service: dead.get(service) or probe.fault(service) for service in Service}
        problems += [f"{name}: {fault}. See `noria logs {name}`." for name, fault in faults.items() if fault]
        if not faults[Service.GATEWAY]:
            problems += probe.gateway_problems()
    return _status(settings, {service for service, fault in faults.items() if not fault}, problems)


def _status(settings: Settings, healthy: set[Service], problems: list[str]) -> StackStatus:
    services = {name: ServiceStatus(url=settings.link_to(name), healthy=name in healthy) for name in Service}
    alerts = [alert.message for alert in standing_alerts(settings.paths).values()]
    return StackStatus(services=services, problems=problems, alerts=alerts)


def _start(settings: Settings, on_event: Callable[[str], None]) -> None:
    # Late, so that `status` and `down` do not wait for SQLAlchemy.
    from noria.services import upgrading

    home = settings.paths
    # Services outlive a supervisor that was killed. Jobs are left alone: the scheduler adopts them.
    processes.end(lambda: processes.of_services(home), patience=5)
    ports.require_free(settings)
    upgrading.open_stores(settings, on_event)
    upgrading.migrate(settings, programs := programs_of(settings), on_event)
    on_event(f"Starting the services in {home.root}")
    supervisor.start(settings, programs)


def programs_of(settings: Settings) -> list[Program]:
    secrets = load_secrets(settings.paths)
    environment = service_environment(settings)
    own = [
        Program(name, name, module_command(module), environment, str(settings.paths.root))
        for name, module in _OWN_MODULES.items()
    ]
    own += [
        replace(
            own[-1],
            name=f"{Service.GATEWAY}-{number}",
            environment=environment | {GATEWAY_NUMBER: str(number)},
        )
        for number in range(2, settings.gateways + 1)
    ]
    return [
        *([] if settings.label_studio_url else label_studio.prepare(settings, secrets)),
        *airflow.prepare(settings, secrets),
        *mlflow.prepare(settings),
        *own,
    ]


def services_lock(home: Home) -> FileLock:
    return FileLock(home.run / "services.lock")
