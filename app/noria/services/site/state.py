"""All that a site remembers, in one file. The gateway's snapshot is made from it."""

import zlib
from collections.abc import Callable
from datetime import datetime

from filelock import FileLock
from pydantic import Field

from noria_core.errors import Refusal
from noria_core.files import write_atomically
from noria_core.gateway.snapshot import KeyGrant, Route, Snapshot, write_snapshot
from noria_core.home import Home
from noria_core.records import MAX_ID, Record


class Source(Record):
    url: str
    workspace: str
    token_digest: str


class Followed(Record):
    route: Route | None = Field(None, description="The last one that the gateway answered from.")
    trial: Route | None = Field(None, description="Takes its place while the gateway loads it.")
    checked_at: datetime | None = Field(None, description="When the centre last said what to serve.")
    problem: str | None = None


class Key(Record):
    id: int
    model: str
    digest: str
    hint: str
    name: str
    created_at: datetime


class Site(Record):
    source: Source
    gateway: str = Field(description="Where callers reach it.")
    listings: dict[str, Followed]
    keys: tuple[Key, ...] = ()
    last_key: int = 0


def find_site(home: Home) -> Site | None:
    try:
        return Site.model_validate_json(home.site_file.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise Refusal(f"{home.site_file} is damaged. Restore it, or start again in an empty home.") from error


def read_site(home: Home) -> Site:
    if site := find_site(home):
        return site
    raise Refusal(f"No gateway follows anything in {home.root}. Start one with `noria gateway follow`.")


def site_lock(home: Home) -> FileLock:
    """The key commands write beside the running gateway."""
    return FileLock(home.run / "site.lock")


def write_site(home: Home, site: Site, before: Site | None = None) -> None:
    """The caller holds the lock. The snapshot goes first: a revoked key must never outlast its record."""
    if before is None or _snapshot_of(before) != _snapshot_of(site):
        write_snapshot(home, _snapshot_of(site))
    write_atomically(home.site_file, site.model_dump_json(indent=2))


def change_site(home: Home, changes: Callable[[Site], dict[str, object]]) -> Site:
    read_site(home)
    home.create()
    with site_lock(home):
        before = read_site(home)
        write_site(home, site := before.model_copy(update=changes(before)), before)
    return site


def change_listing(home: Home, name: str, **values: object) -> None:
    change_site(
        home, lambda site: {"listings": site.listings | {name: site.listings[name].model_copy(update=values)}}
    )


def number_of(name: str) -> int:
    """What the gateway counts a model's calls under. It must last as long as the name."""
    return zlib.crc32(name.encode()) % MAX_ID + 1


def _snapshot_of(site: Site) -> Snapshot:
    return Snapshot(
        routes=tuple(filter(None, (one.trial or one.route for one in site.listings.values()))),
        keys=tuple(KeyGrant(digest=key.digest, model=key.model, subscription=key.id) for key in site.keys),
    )
