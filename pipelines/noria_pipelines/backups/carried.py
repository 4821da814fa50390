"""Which of an archive's settings a restored installation takes over."""

from contextlib import suppress
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from noria_core.files import write_atomically

OLD_SETTINGS = "settings.before-restore.toml"
# With these, a copy would act on the stores, nodes and backups of the installation that it was made from.
PLACES = frozenset(
    {"port", "listen", "public_url", "address", "database_url", "storage", "redis_url", "scale_hook"}
    | {"label_studio_url", "label_studio_token", "backup_folder", "url", "token"}
)


def carry_over(archived: Path, own: Path) -> list[str]:
    """Prepare the unpacked settings file, and return the names that no longer apply.

    A file that the new home already has stays as it is. The old one is kept beside it, whole.
    """
    if not archived.exists():
        return []
    settings = _read(old := archived.rename(archived.with_name(OLD_SETTINGS)))
    if own.exists():
        return sorted(settings.keys() - _read(own).keys())
    dropped = sorted(PLACES & settings.keys())
    for name in dropped:
        del settings[name]
    write_atomically(archived, settings.as_string())
    if old.read_bytes() == archived.read_bytes():
        old.unlink()
    return dropped


def _read(file: Path) -> tomlkit.TOMLDocument:
    """The services read the file only when they start, so a backup can catch it half edited."""
    with suppress(TOMLKitError, UnicodeDecodeError):
        return tomlkit.parse(file.read_text(encoding="utf-8-sig"))
    return tomlkit.document()
