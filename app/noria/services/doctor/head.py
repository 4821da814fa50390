"""What only the machine with the services needs."""

import shutil
from contextlib import suppress

import psutil
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from noria.services import ports, processes, stack
from noria.services.doctor.basics import broker
from noria_components.checkup.findings import Check, Finding, cause_of
from noria_core.context import transaction
from noria_core.database.connection import engine_for
from noria_core.database.creation import is_on_the_server
from noria_core.database.migration import is_current
from noria_core.database.tables import Node
from noria_core.errors import NoriaError, Refusal
from noria_core.nodes.clusters import Health
from noria_core.settings import Service, Settings
from noria_core.stores import database_of
from noria_pipelines.own_stores import require_own_database

_DOWN = "Noria is not running. `noria up` starts it"


def git(check: Check, settings: Settings) -> Finding:
    if found := shutil.which("git"):
        return check.passed(found)
    return check.failed("it is not on the PATH, and DVC keeps datasets with it", "Run: apt install git")


def ports_free(check: Check, settings: Settings) -> Finding:
    settings = stack.as_running(settings)
    if not ports.is_free(0, str(settings.listen)):
        return check.failed(
            f"{settings.listen} is not an address of this machine", 'Correct the setting "listen".'
        )
    own = {process.pid for process in processes.of_home(settings.paths)}
    listeners = (one for one in psutil.net_connections("tcp") if one.status == psutil.CONN_LISTEN)
    holders = {one.laddr.port: one.pid for one in listeners if one.laddr}
    wanted = {settings.port_of(one): one for one in Service if not settings.is_outside(one)}
    wanted |= dict.fromkeys(settings.gateway_ports, Service.GATEWAY)
    if taken := [
        f"{port} (for {service}) is held by {_named(holders.get(port))}"
        for port, service in wanted.items()
        if holders.get(port) not in own and not ports.is_free(port, settings.host_of(service))
    ]:
        mend = f"Stop that program, or move Noria: `noria down`, then set NORIA_PORT={ports.find_free()}."
        return check.failed("; ".join(taken), mend)
    return check.passed(f"no other program holds {', '.join(map(str, wanted))}")


def _named(pid: int | None) -> str:
    with suppress(psutil.Error):
        if pid:
            return f"{psutil.Process(pid).name()}, process {pid}"
    return "another program"


def database(check: Check, settings: Settings) -> Finding:
    own = database_of(settings, Service.PORTAL)
    mend = (
        'Start its server, and check the setting "database_url".'
        if own.url
        else f"Run `noria down`, and restore {own.file} from a backup."
    )
    try:
        require_own_database(settings)
        if not (is_on_the_server(own) if own.url else own.file.exists()):
            return check.absent("`noria up` will make it")
        schema = "its schema is current" if is_current(settings) else "`noria up` will migrate it"
        with engine_for(settings, writing=False).connect() as connection:
            name = connection.dialect.name
            verdict = connection.exec_driver_sql("PRAGMA quick_check").scalar() if name == "sqlite" else "ok"
    except Refusal as refusal:
        detail, _, advice = str(refusal).partition(". ")
        return check.failed(detail.rstrip("."), advice or 'Correct the setting "database_url".')
    except (NoriaError, DBAPIError) as error:
        return check.failed(cause_of(getattr(error, "orig", error)), mend)
    if verdict != "ok":
        return check.failed(f"it is damaged: {cause_of(ValueError(verdict))}", mend)
    return check.passed(f"{name} answers, and {schema}")


def services(check: Check, settings: Settings) -> Finding:
    status = stack.status(settings)
    if status.problems:
        return check.failed(
            " ".join(status.problems).rstrip("."),
            "`noria up` starts what has stopped. If that is not enough, the log that is named says why.",
        )
    return (
        check.passed(f"{', '.join(status.services)} are healthy") if status.healthy else check.absent(_DOWN)
    )


def redis(check: Check, settings: Settings) -> Finding:
    if not settings.redis_url:
        return check.absent("only an installation with other nodes needs it")
    return broker(check, str(settings.redis_url), 'Start Redis, and check the setting "redis_url".')


def nodes(check: Check, settings: Settings) -> Finding:
    if processes.running_port(settings.paths) is None:
        return check.absent(_DOWN)
    with transaction(settings, writing=False) as session:
        known = session.scalars(select(Node).order_by(Node.name)).all()
    if troubled := [f"{node.name}: {node.trouble}" for node in known if node.health is Health.UNHEALTHY]:
        return check.failed("; ".join(troubled), "Run `noria doctor` there, and then `noria node join`.")
    return check.passed(f"none of {len(known)} is unhealthy")
