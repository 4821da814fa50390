"""Runs a site: the gateway and a follower for each listing, in one process, so that none outlives another."""

import logging
import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from threading import Thread

import httpx
from filelock import FileLock, Timeout

from noria.services import ports
from noria.services.joining import portal_at
from noria.services.site.centre import Centre
from noria.services.site.follower import Follower
from noria.services.site.keys import endpoint_of
from noria.services.site.state import Followed, Site, Source, find_site, read_site, site_lock, write_site
from noria.services.site.store import models_folder
from noria_core.errors import Conflict, Refusal
from noria_core.gateway.snapshot import key_digest
from noria_core.gateway.tallies import usage_folder
from noria_core.home import Home
from noria_core.names import require_code
from noria_core.secrets import load_secrets
from noria_core.settings import Service, Settings

_KEPT_TALLIES = timedelta(days=31)


def follow(
    settings: Settings,
    url: str,
    token: str | None,
    names: Sequence[str],
    every_s: float,
    say: Callable[[str], None],
) -> None:
    """Until the process is told to stop."""
    home, names = settings.paths, list(dict.fromkeys(map(_listing_name, names)))
    _require_own_home(settings)
    if not (token and token.isascii() and token.strip().isprintable()):
        raise Refusal(
            "A site needs a token of the centre. Make one with `noria tokens new`, and set NORIA_TOKEN."
        )
    centre = Centre(_bare(url), token.strip())
    source = _source(settings, centre, key_digest(token.strip()), names)
    home.create()
    try:
        running = _running_lock(home).acquire(timeout=1)
    except Timeout:
        raise Conflict(f"A gateway already runs in {home.root}. Stop it first.") from None
    with running:
        _require_free_port(settings)
        site = _remember(settings, source, names)
        say(f"Following {centre.url}. `noria gateway new-key NAME` makes a key, and Ctrl-C stops it.")
        say("\n".join(f"  {endpoint_of(site, name)}" for name in names))
        _serve(settings, centre, names, every_s)


def site_status(home: Home) -> dict[str, object]:
    site = read_site(home)
    listings = [
        {
            "model": name,
            "version": one.route and one.route.live_version,
            "versions": sorted(one.route.versions) if one.route else [],
            "endpoint": endpoint_of(site, name),
        }
        | one.model_dump(mode="json", include={"checked_at", "problem"})
        for name, one in site.listings.items()
    ]
    where = {"centre": site.source.url, "workspace": site.source.workspace}
    return where | {"running": _is_running(home), "listings": listings}


def _listing_name(name: str) -> str:
    try:
        return ".".join(map(require_code, name.split(".", 1)))
    except Refusal as refusal:
        raise Refusal(f'"{name}" is neither a code nor workspace.code. {refusal}') from None


def _bare(url: str) -> str:
    portal = portal_at(url)
    if portal.userinfo or portal.raw_path != b"/" or portal.fragment:
        raise Refusal("Give the portal's scheme, host and port alone, such as https://noria.example.org.")
    return str(portal).rstrip("/")


def _require_own_home(settings: Settings) -> None:
    """The site's snapshot would take the place of the installation's."""
    home = settings.paths
    home.check_format()
    has_secrets = home.secrets_file.exists() and not home.site_file.exists()
    if home.database_file.exists() or has_secrets:
        raise Refusal(f"{home.root} holds an installation of its own. Set NORIA_HOME to another folder.")
    if home.node_file.exists():
        raise Refusal(f"{home.root} is the home of a node. Set NORIA_HOME to another folder.")


def _source(settings: Settings, centre: Centre, token_digest: str, names: Sequence[str]) -> Source:
    """What is new in the command is tried on the centre first. The last one starts again without it."""
    site = find_site(settings.paths)
    known = site.source if site else None
    if known and (known.url, known.token_digest) == (centre.url, token_digest):
        workspace = known.workspace
    else:
        workspace = centre.usual_workspace()
    workspace = require_code(settings.workspace or workspace)
    same_place = known and (known.url, known.workspace) == (centre.url, workspace)
    for name in names:
        if not (site and same_place and name in site.listings):
            centre.release(workspace, name)
    return Source(url=centre.url, workspace=workspace, token_digest=token_digest)


def _require_free_port(settings: Settings) -> None:
    host, port = settings.host_of(Service.GATEWAY), settings.port_of(Service.GATEWAY)
    if not ports.is_free(port, host):
        raise Conflict(
            f"{host}:{port} is in use, or is not this machine's. The gateway listens on NORIA_LISTEN, "
            "at NORIA_PORT plus 4."
        )


def _remember(settings: Settings, source: Source, names: Sequence[str]) -> Site:
    home, gateway = settings.paths, settings.link_to(Service.GATEWAY)
    with site_lock(home):
        site = find_site(home) or Site(source=source, gateway=gateway, listings={})
        held = {
            name: site.listings.get(name, Followed()).model_copy(update={"trial": None}) for name in names
        }
        site = site.model_copy(update={"source": source, "gateway": gateway, "listings": held})
        write_site(home, site)
    for folder in models_folder(home).glob("*"):
        if folder.name not in names:
            shutil.rmtree(folder)
    return site


def _serve(settings: Settings, centre: Centre, names: Sequence[str], every_s: float) -> None:
    from noria_serving.__main__ import main as run_gateway

    # The lanes inherit the environment, and have no use for it.
    os.environ.pop("NORIA_TOKEN", None)
    # A site has one gateway, whatever its settings say.
    os.environ["NORIA_GATEWAYS"] = "1"
    # It would log every poll.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    operator = {
        "Authorization": f"Bearer {load_secrets(settings.paths).gateway_token}",
        "Connection": "close",
    }
    gateway = httpx.Client(
        base_url=settings.url_of(Service.GATEWAY), headers=operator, timeout=300, trust_env=False
    )
    followers = [Follower(settings, centre, gateway, name) for name in names]
    Thread(target=_attend, args=(settings.paths, gateway, followers, every_s), daemon=True).start()
    with suppress(KeyboardInterrupt):
        run_gateway()


def _attend(home: Home, gateway: httpx.Client, followers: Sequence[Follower], every_s: float) -> None:
    while not _is_listening(gateway):
        time.sleep(0.1)
    # Each has a thread, so that one long download delays no other listing.
    for follower in followers:
        Thread(target=follower.run, args=(every_s,), daemon=True).start()
    while True:
        # No portal collects a site's tallies. Their names begin with their day.
        oldest = (datetime.now(UTC) - _KEPT_TALLIES).date().isoformat()
        for file in usage_folder(home).glob("[0-9]*.json"):
            if file.name < oldest:
                file.unlink(missing_ok=True)
        time.sleep(timedelta(days=1).total_seconds())


def _is_listening(gateway: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return gateway.get("/readyz").is_success
    return False


def _running_lock(home: Home) -> FileLock:
    return FileLock(home.run / "follow.lock")


def _is_running(home: Home) -> bool:
    with suppress(Timeout), _running_lock(home).acquire(blocking=False):
        return False
    return True
