"""What an installation keeps in S3. An archive holds it where one without S3 would."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from noria_core.context import Context
from noria_core.errors import Conflict, NoriaError
from noria_core.removal import remove
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Bucket, Settings
from noria_core.stores import ARTIFACTS, artifacts
from noria_pipelines.backups.archive import HOME, Outside
from noria_pipelines.buckets import holds_any, open_bucket, reaching, sizes_below
from noria_pipelines.datasets.store import DatasetStore


def stored_objects(settings: Settings) -> dict[str, Outside]:
    """MLflow's artifacts and DVC's copies, by their names in the archive."""
    if not isinstance(bucket := artifacts(settings), Bucket):
        return {}
    places = {ARTIFACTS: bucket.url} | _remotes(settings)
    with reaching(bucket.url):
        s3 = open_bucket(bucket)
        found = [
            Outside(f"{HOME}/{folder}/{path}", size, partial(_opened, s3, f"{url}/{path}"))
            for folder, url in places.items()
            for path, size in sizes_below(bucket, url).items()
        ]
    return {one.name: one for one in found}


def require_no_artifacts(settings: Settings) -> None:
    if isinstance(bucket := artifacts(settings), Bucket):
        _require_unused(bucket, bucket.url)


def unused_places(settings: Settings, bucket: Bucket) -> dict[str, str]:
    """By each folder of the home, where it goes in S3. A place that holds anything is refused."""
    caches = {f"{cache}/files": f"{url}/files" for cache, url in _remotes(settings).items()}
    places = {ARTIFACTS: bucket.url} | caches
    for url in places.values():
        _require_unused(bucket, url)
    return places


@contextmanager
def objects_sent(settings: Settings) -> Iterator[None]:
    """Move an unpacked home's artifacts to S3 and copy its DVC caches there, if the settings ask for it.

    An error takes them out again.
    """
    if not isinstance(bucket := artifacts(settings), Bucket):
        yield
        return
    root, s3, places = settings.paths.root, open_bucket(bucket), unused_places(settings, bucket)
    try:
        with reaching(bucket.url):
            for folder, url in places.items():
                for file in filter(Path.is_file, (root / folder).rglob("*")):
                    s3.put_file(str(file), f"{url}/{file.relative_to(root / folder)}")
        remove(root / ARTIFACTS)
        yield
    except BaseException:
        for url in places.values():
            with suppress(NoriaError), reaching(bucket.url):
                s3.rm(f"{url}/", recursive=True)
        raise


def _require_unused(bucket: Bucket, url: str) -> None:
    with reaching(bucket.url):
        found = holds_any(bucket, url)
    if found:
        raise Conflict(
            f"{url} holds files, and two installations in one place would delete each other's. "
            "Give the setting storage a url that nothing uses."
        )


def _remotes(settings: Settings) -> dict[str, str]:
    """By each DVC cache in the home, where its copy lies."""
    stores = {
        code: DatasetStore(Context(settings, SERVICE_USER, code)) for code in settings.paths.workspaces()
    }
    return {
        f"workspaces/{code}/datasets/.dvc/cache": one.remote.url for code, one in stores.items() if one.remote
    }


@contextmanager
def _opened(s3: Any, url: str) -> Iterator[IO[bytes]]:
    try:
        with s3.open(url, "rb", block_size=16 << 20) as content:
            yield content
    except Exception as error:
        raise NoriaError(f"{url} could not be copied into the backup: {error!r}.") from error
