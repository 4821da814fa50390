"""What each kind takes, for a process that must not load the kinds: some of them import pandas."""

from functools import cache

from noria_components.kinds.traits import Traits, traits_of
from noria_core.errors import Refusal
from noria_core.extensions import extension_names
from noria_pipelines.apart import apart


def require_kind(kind: str) -> None:
    if kind not in extension_names("kinds"):
        raise Refusal(f'"{kind}" is not a kind. Choose from: {", ".join(extension_names("kinds"))}.')


def traits(kind: str) -> Traits:
    require_kind(kind)
    return all_traits()[kind]


@cache
def all_traits() -> dict[str, Traits]:
    return _load()


def without_target() -> list[str]:
    return [name for name, kind in all_traits().items() if not kind.needs_target]


@apart
def _load() -> dict[str, Traits]:
    return {name: traits_of(name) for name in extension_names("kinds")}
