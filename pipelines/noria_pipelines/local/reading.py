"""What the commands without a server read: a table, or media files as a table."""

import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from noria_components.labels.answers import dump_answer, only_class
from noria_components.labels.exchange import LabelSet
from noria_components.labels.media import holds_media
from noria_components.labels.media_table import LABEL, MD5, media_table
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
    items: pd.DataFrame | None = None  # Of media that was read to learn from, with their marks and splits.
    too_long: Collection[str] = ()  # The names of sounds that can be labelled, and that no model takes.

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
    from noria_components.intake.reading import is_read_as_media, read_media

    if is_read_as_media(path, goal):
        with tempfile.TemporaryDirectory() as scratch:
            yield _to_learn_from(path, *read_media(path, Path(scratch), options, goal, test))
    else:
        table, tested = with_test_rows(read_table(path, options, goal, known), test, options, goal)
        yield LocalData(table, goal.model_copy(update={"own_test": bool(tested)}), tested=tested)


@contextmanager
def opened_media(path: Path, options: ReadOptions) -> Iterator[LocalData]:
    """Files to answer, which need no kind and no split."""
    from noria_components.labels.formats.reading import read_set

    name = printable(path.absolute().name)
    if not path.exists():
        raise Refusal(f"{path} does not exist.")
    if not holds_media(path):
        raise Refusal(f"{name} holds no images or sounds. Give one, or a zip or folder of them.")
    with tempfile.TemporaryDirectory() as scratch:
        yield _listed(path, read_set(path, Path(scratch), options=options), Goal(target=LABEL))


def _listed(path: Path, found: LabelSet, goal: Goal) -> LocalData:
    table = media_table(found, printable(path.absolute().name), goal.group)
    media = [one.media for one in found.items if one.media]
    files = {md5: one.path for md5, one in zip(table.frame[MD5], media, strict=True)}
    return LocalData(table, goal, files, too_long=[one.name for one in media if one.too_long])


def _to_learn_from(path: Path, found: LabelSet, goal: Goal) -> LocalData:
    from noria_components.intake.layouts import kind_for
    from noria_components.intake.splitting import split_media

    read = _listed(path, found, goal)
    table, items = split_media(read.table, found, goal, read.files.__getitem__)
    marks = [None if one.answer is None or only_class(one.answer) else one.answer for one in found.items]
    items["answer"] = pd.Series([None if one is None else dump_answer(one) for one in marks], dtype="str")
    goal = goal.model_copy(update={"kind": goal.kind or kind_for(table, items)})
    return LocalData(table, goal, read.files, sum(one.is_test for one in found.items), items)


def embeddings_cache() -> Path:
    return user_cache_path("noria") / "embeddings"
