"""Every check of the installation, in order: on a head, a joined node or a remote site."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from noria.services.doctor import basics, head, remote
from noria_components.checkup.findings import Check, Finding, cause_of
from noria_components.checkup.machine import examine_machine
from noria_core.errors import Refusal
from noria_core.settings import Settings, load_settings

_Work = Callable[[Check, Settings], Finding]

_EVERYWHERE: dict[str, _Work] = {
    "home": basics.home,
    "disk": basics.disk,
    "versions": basics.versions,
    "sandbox": basics.sandbox,
}
_HEAD: dict[str, _Work] = {
    "git": head.git,
    "ports": head.ports_free,
    "database": head.database,
    "services": head.services,
    "redis": head.redis,
    "nodes": head.nodes,
}
_NODE: dict[str, _Work] = {"head": remote.portal, "redis": remote.redis, "worker": remote.worker}
_SITE: dict[str, _Work] = {"gateway": remote.site}
_check = partial(Check, subject="installation")


def examine_all() -> Iterator[Finding]:
    try:
        settings = load_settings()
    except Refusal as refusal:
        yield _check(name="settings").failed(cause_of(refusal), "Correct it. The other checks need it.")
        yield from examine_machine()
        return
    yield from examine_installation(settings)
    yield from examine_machine(expects_gpus=settings.gpus != [])


def examine_installation(settings: Settings) -> Iterator[Finding]:
    yield _check(name="settings").passed("they are valid")
    for name, work in (_EVERYWHERE | _of_its_role(settings)).items():
        try:
            yield work(_check(name=name), settings)
        except Exception as error:
            mend = f"Mend what that names, or restore {settings.paths.root} from a backup."
            yield _check(name=name).failed(cause_of(error), mend)


def _of_its_role(settings: Settings) -> dict[str, _Work]:
    # Unlike Path.exists, this does not fail on a home that belongs to someone else.
    if os.path.exists(settings.paths.node_file):  # noqa: PTH110
        return _NODE
    return _SITE if os.path.exists(settings.paths.site_file) else _HEAD  # noqa: PTH110
