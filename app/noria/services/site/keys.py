"""A site's own keys. They are made and revoked there, so neither needs the centre."""

import secrets
from datetime import UTC, datetime

from noria.services.site.state import Key, Site, change_site, read_site
from noria_core.errors import NotFound
from noria_core.gateway.snapshot import key_digest
from noria_core.home import Home
from noria_core.records import Description, Input


class NewKey(Input):
    model: str
    name: Description = ""


def issue_key(home: Home, new: NewKey) -> dict[str, object]:
    secret = f"nk_{secrets.token_urlsafe(32)}"

    def added(site: Site) -> dict[str, object]:
        if new.model not in site.listings:
            raise NotFound(f'This site does not follow "{new.model}". It follows {", ".join(site.listings)}.')
        number, made = site.last_key + 1, datetime.now(UTC)
        key = Key(id=number, digest=key_digest(secret), hint=secret[-4:], created_at=made, **dict(new))
        return {"keys": (*site.keys, key), "last_key": number}

    site = change_site(home, added)
    return {"id": site.last_key, "api_key": secret, "endpoint": endpoint_of(site, new.model)}


def list_keys(home: Home) -> list[dict[str, object]]:
    return [key.model_dump(mode="json", exclude={"digest"}) for key in read_site(home).keys]


def revoke_key(home: Home, number: int) -> None:
    def removed(site: Site) -> dict[str, object]:
        if all(key.id != number for key in site.keys):
            raise NotFound(f"This site has no key {number}. `noria gateway keys` lists them.")
        return {"keys": tuple(key for key in site.keys if key.id != number)}

    change_site(home, removed)


def endpoint_of(site: Site, name: str) -> str:
    return f"{site.gateway}/v1/models/{name}/predict"
