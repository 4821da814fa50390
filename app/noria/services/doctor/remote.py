"""What a joined node or a remote site needs of the installation that it works for."""

import ssl
from typing import Any

import httpx

from noria.services.doctor.basics import broker
from noria.services.joining import Membership
from noria.services.site.running import site_status
from noria_components.checkup.findings import Check, Finding, cause_of
from noria_core.locks import try_lock
from noria_core.settings import Settings


def portal(check: Check, settings: Settings) -> Finding:
    member = _membership(settings)
    url = f"{member.portal_url}/healthz"
    try:
        answer = httpx.get(url, timeout=10, trust_env=False, verify=ssl.create_default_context())
    except httpx.HTTPError as error:
        mend = "Start the head, and open its port to this machine. If it moved, run `noria node join URL`."
        return check.failed(f"{url} cannot be reached: {cause_of(error)}", mend)
    if not answer.is_success:
        return check.failed(f"{url} answers {answer.status_code}", "Run `noria doctor` on the head.")
    return check.passed(f'{member.portal_url} answers. This is its node "{member.name}"')


def redis(check: Check, settings: Settings) -> Finding:
    member = _membership(settings)
    mend = (
        "Start the head's Redis, and open its port to this machine. "
        f"If its address or password has changed, join again with `noria node token {member.name}`."
    )
    return broker(check, member.redis_url, mend)


def worker(check: Check, settings: Settings) -> Finding:
    lock = settings.paths.run / "worker.lock"
    if lock.exists():
        if not (held := try_lock(lock)):
            return check.passed("it runs")
        held.close()
    return check.failed("it does not run, so this node takes no jobs", "Run: noria node join")


def site(check: Check, settings: Settings) -> Finding:
    status: dict[str, Any] = site_status(settings.paths)
    if not status["running"]:
        return check.failed("it does not run", "Start it with `noria gateway follow`.")
    if problems := [f"{one['model']}: {one['problem']}" for one in status["listings"] if one["problem"]]:
        return check.failed("; ".join(problems), f"Check the token, and that {status['centre']} answers.")
    return check.passed(f"it follows {status['centre']}")


def _membership(settings: Settings) -> Membership:
    return Membership.model_validate_json(settings.paths.node_file.read_bytes())
