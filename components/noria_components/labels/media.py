"""Which files are images, sounds and videos, and what a browser gets of each. Pillow is imported late."""

import lzma
import os
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from noria_components.archives import MAX_ENTRIES, is_archive
from noria_components.labels.exchange import Media

_MIME_TYPES = {
    "image/jpeg": ".jpg .jpeg .jfif",
    "image/png": ".png",
    "image/webp": ".webp",
    "image/bmp": ".bmp",
    "image/tiff": ".tif .tiff",
    "image/gif": ".gif",
    # Listed so that phone photos which cannot be read are named, and not passed over.
    "image/heic": ".heic .heif",
    "audio/wav": ".wav",
    "audio/mpeg": ".mp3",
    "audio/flac": ".flac",
    "audio/ogg": ".ogg .oga .opus",
    "audio/mp4": ".m4a",
    "audio/aac": ".aac",
    "video/mp4": ".mp4 .m4v",
    "video/webm": ".webm",
    "video/quicktime": ".mov",
    "video/x-matroska": ".mkv",
    "video/x-msvideo": ".avi",
}
_BY_SUFFIX = {suffix: mime for mime, suffixes in _MIME_TYPES.items() for suffix in suffixes.split()}
_LITTER = ("__macosx", "thumbs.db", "desktop.ini", "@eadir")
_TABLE = re.compile(r".*\.(csv|tsv|psv|xlsx|parquet|jsonl|ndjson|gz)|part-.*")
_LABEL_FILE = re.compile(r"label|annotation|metadata|transcript")
# How AVI, Matroska and MP4 files begin.
_CONTAINER = re.compile(rb"RIFF|\x1aE\xdf\xa3|....(ftyp|moov|mdat|wide|free|skip)", re.DOTALL)
_ENOUGH_FILES = 100
_MOST_TAR_BYTES = 1_000_000_000


def mime_type(name: str) -> str:
    return _BY_SUFFIX.get(PurePosixPath(name).suffix.lower(), "application/octet-stream")


def media_type(name: str) -> str | None:
    """image, audio or video, by the name alone."""
    kind = mime_type(name).partition("/")[0]
    return None if kind == "application" else kind


def is_litter(name: str) -> bool:
    return any(part.startswith((".", "~$")) or part.lower() in _LITTER for part in PurePosixPath(name).parts)


def holds_media(path: Path) -> bool:
    """Media must outnumber the tables, so that a chart beside a table does not make it a set of images."""
    media: list[str] = []
    tables: list[str] = []
    try:
        for name in islice(_names(path), MAX_ENTRIES):
            base = PurePosixPath(name.lower())
            if not is_litter(name):
                is_table = _TABLE.fullmatch(base.name) and not _LABEL_FILE.search(base.name)
                media += [base.stem] if media_type(base.name) else []
                tables += [base.stem.removeprefix("gt_")] if is_table else []
            if len(media) > len(tables) + _ENOUGH_FILES:
                break
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError):
        return False
    # Several tables that are each named after an image are the label files of pages.
    paired = len(set(media) & set(tables))
    return len(media) > len(tables) - (paired if paired > 1 else 0)


def _names(path: Path) -> Iterator[str]:
    if path.is_dir():
        for folder, _, names in os.walk(path):
            yield from (Path(folder, name).relative_to(path).as_posix() for name in names)
    elif not is_archive(path):
        yield from [path.name] if path.is_file() else []
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield from (name.replace("\\", "/") for name in zipped.namelist())
    else:
        with tarfile.open(path) as packed:
            for entry in packed:
                yield from [entry.name] if entry.isfile() else []
                # A tar file has no index: reaching the next name means unpacking this file.
                if entry.offset_data + entry.size > _MOST_TAR_BYTES:
                    return


def inspected(name: str, path: Path) -> Media:
    """Raises ValueError, which says what is wrong. Of a video, only the start is read."""
    from noria_components.intake.likeness import likeness_of
    from noria_components.runtime.images import open_image

    kind = media_type(name)
    if kind == "image":
        image = open_image(path)
        return Media(name, path, kind, image.size, likeness_of(image))
    if kind == "audio":
        return Media(name, path, kind, too_long=is_too_long(path))
    with path.open("rb") as file:
        if kind is None or not _CONTAINER.match(file.read(4096)):
            raise ValueError("is not a video file")
    return Media(name, path, kind)


def is_too_long(sound: Path) -> bool:
    from noria_components.runtime.sounds import OverlongSound, open_sound

    try:
        open_sound(sound)
    except OverlongSound:
        return True
    return False


def shown(media: Media, cache: Path) -> tuple[Path, str]:
    """The file for a browser, and its MIME type. Marks are drawn on what `open_image` gives."""
    if media.type != "image":
        return media.path, mime_type(media.name)
    from PIL import ExifTags, Image

    from noria_components.runtime.images import FORMATS

    with Image.open(media.path, formats=FORMATS) as stored:
        form = "JPEG" if stored.format == "MPO" else str(stored.format)
        if (
            form != "TIFF"
            and stored.mode in ("RGB", "L", "P", "1")
            and not stored.has_transparency_data
            and (form == "JPEG" or not getattr(stored, "is_animated", False))
            and stored.getexif().get(ExifTags.Base.Orientation, 1) == 1
        ):
            return media.path, f"image/{form.lower()}"
    rendition = cache / f"{media.path.name}.{'jpg' if form == 'JPEG' else 'png'}"
    if not rendition.exists():
        _render(media.path, rendition)
    return rendition, mime_type(rendition.name)


def _render(source: Path, rendition: Path) -> None:
    from noria_components.runtime.images import open_image

    image = open_image(source)
    # The original's colour profile and EXIF do not describe these pixels.
    image.info.clear()
    rendition.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=rendition.parent) as folder:
        image.save(draft := Path(folder, rendition.name), quality=95)
        draft.replace(rendition)
