"""What kind of source an address names, and what that kind needs. Nothing here reaches the address."""

import re
from pathlib import Path
from urllib.parse import unquote

from noria_components.tables.sources import is_litter
from noria_core.context import Context
from noria_core.database.tables.sources import SourceKind
from noria_core.errors import Refusal
from noria_core.settings import S3_URL
from noria_pipelines.datasets.records import Reading
from noria_pipelines.sources.records import Spec

_OUTSIDE = {"address", "out", "every_s"}
_FIELDS = {
    SourceKind.PUSH: set(),
    SourceKind.FOLDER: {*_OUTSIDE, *Reading.model_fields, "settle_s"},
    SourceKind.S3: {*_OUTSIDE, *Reading.model_fields, "endpoint", "region", "access_key"},
    SourceKind.SQL: {*_OUTSIDE, "query", "cursor", "key", "overlap"},
    SourceKind.REDIS: {*_OUTSIDE, "stream"},
}
_SCHEMES = {"s3": SourceKind.S3, "redis": SourceKind.REDIS, "rediss": SourceKind.REDIS}
_DATABASES = ("postgresql", "sqlite", "mysql", "mariadb")
_PASSWORD = re.compile(r"([\w+]+://[^:/]*):(.*)(@[^@]*)", re.DOTALL)


def kind_of(address: str) -> SourceKind:
    scheme, separator, _ = address.partition("://")
    if not address or address.startswith("/"):
        return SourceKind.FOLDER if address else SourceKind.PUSH
    if separator and (scheme in _SCHEMES or scheme.partition("+")[0] in _DATABASES):
        return _SCHEMES.get(scheme, SourceKind.SQL)
    schemes = ", ".join([*_SCHEMES, *_DATABASES])
    raise Refusal(f"An address is a folder's full path, or a URL with one of these schemes: {schemes}.")


def split_secret(address: str) -> tuple[str, str]:
    """The address without its password, and the password."""
    if re.search(r"[?&](password|passwd|pwd)=", address, re.IGNORECASE):
        raise Refusal("An address is shown to the workspace. Give the password as the secret.")
    found = _PASSWORD.fullmatch(address)
    return (found[1] + found[3], unquote(found[2])) if found else (address, "")


def require_complete(context: Context, kind: SourceKind, spec: Spec) -> None:
    if odd := sorted(set(spec.model_dump(exclude_defaults=True)) - _FIELDS[kind]):
        raise Refusal(f'A source of the kind {kind} takes no "{odd[0]}".')
    if kind is SourceKind.SQL and not ((spec.query and spec.cursor) or (spec.out and not spec.query)):
        raise Refusal('Give a "query" and its "cursor" column, or only a table to write to as "out".')
    if kind is SourceKind.REDIS and spec.stream == spec.out:
        raise Refusal('Give a "stream" to read, another to write to as "out", or both.')
    places = list(filter(None, (spec.address, spec.out)))
    if kind is SourceKind.S3:
        if not all(re.fullmatch(S3_URL, place) for place in places):
            raise Refusal("A place in S3 is written as s3://bucket/prefix.")
        _require_apart(list(map(Path, places)))
    if kind is SourceKind.FOLDER:
        _require_apart([_outside_home(context, Path(place)) for place in places])


def _outside_home(context: Context, path: Path) -> Path:
    home = context.settings.paths.root
    if not path.is_absolute() or (path := path.resolve()).is_relative_to(home) or home.is_relative_to(path):
        raise Refusal("Give a folder's full path. It may neither hold Noria's home folder nor lie in it.")
    return path


def _require_apart(places: list[Path]) -> None:
    read, *written = places
    for out in written:
        if out.is_relative_to(read) and not any(map(is_litter, out.relative_to(read).parts)):
            raise Refusal('What is written there would be read again. Use a subfolder such as "_out".')
