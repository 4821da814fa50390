"""What the commands without a server read: a table, or media files as a table."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from noria_components.kinds.images import GOAL
from noria_components.kinds.traits import require_plain_split
from noria_components.labels.media import holds_media
from noria_components.labels.media_table import MD5, media_table
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Column, Goal, ReadOptions
from noria_components.tables.splits import with_test_rows
from noria_components.tables.table import Table
from noria_components.tables.wording import printable
from noria_core.errors import Refusal


@dataclass(frozen=True)
class LocalData:
    table: Table
    goal: Goal
    files: Mapping[str, Path] = field(default_factory=dict)  # By MD5.
    tested: int = 0  # So many of the last rows are the user's own test rows.

    def link_files(self, folder: Path) -> None:
        """Lay the files out as a job expects them."""
        for md5, file in self.files.items():
            folder.mkdir(parents=True, exist_ok=True)
            # An interrupted run's link may lead into an archive that was unpacked elsewhere.
            (folder / md5).unlink(missing_ok=True)
            (folder / md5).symlink_to(file.resolve())


@contextmanager
def opened(
    path: Path, options: ReadOptions, goal: Goal, known: Sequence[Column] = (), test: Path | None = None
) -> Iterator[LocalData]:
    """The files of an archive last as long as the block."""
    if goal.kind in (None, GOAL.kind) and holds_media(path):
        require_plain_split(goal, test)
        with opened_media(path, options, goal.target) as data:
            yield data
    else:
        table, tested = with_test_rows(read_table(path, options, goal, known), test, options, goal)
        yield LocalData(table, goal.model_copy(update={"own_test": bool(tested)}), tested=tested)


@contextmanager
def opened_media(path: Path, options: ReadOptions, target: str | None = None) -> Iterator[LocalData]:
    """`target` names the labels' column, where a table beside the files holds them."""
    from noria_components.labels.formats.reading import read_set

    name = printable(path.absolute().name)
    if not path.exists():
        raise Refusal(f"{path} does not exist.")
    if not holds_media(path):
        raise Refusal(f"{name} holds no images. Give an image, or a zip or folder of them.")
    with tempfile.TemporaryDirectory() as scratch:
        found = read_set(
            path, Path(scratch), options=options, target=None if target == GOAL.target else target
        )
        table = media_table(found, name)
        paths = [one.media.path for one in found.items if one.media]
        yield LocalData(table, GOAL, dict(zip(table.frame[MD5], paths, strict=True)))


def embeddings_cache() -> Path:
    return user_cache_path("noria") / "embeddings"
