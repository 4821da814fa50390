"""Sends MLflow's artifacts and DVC's caches to S3."""

import hashlib
from pathlib import Path

from noria_core.context import Context
from noria_core.errors import Conflict
from noria_core.files import write_atomically
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Bucket, Settings
from noria_core.stores import artifacts
from noria_pipelines.backups.objects import unused_places
from noria_pipelines.buckets import open_bucket, reaching, sizes_below
from noria_pipelines.datasets.store import DatasetStore
from noria_pipelines.moving.embedded import artifact_files


def require_room(settings: Settings) -> None:
    """The place takes files, and holds none but those of this home's earlier tries."""
    if not isinstance(bucket := artifacts(settings), Bucket):
        return
    with reaching(bucket.url):
        s3 = open_bucket(bucket)
        s3.pipe_file(probe := f"{bucket.url}.probe", b"noria")
        s3.rm_file(probe)
        foreign = sizes_below(bucket, bucket.url).keys() - artifact_files(settings).keys()
    if foreign:
        raise Conflict(
            f"{bucket.url} holds files of another installation, such as {min(foreign)}. "
            "Give the setting storage a url that nothing uses."
        )
    # A restored copy has the files of its original. It lacks this note, since no backup holds `run`.
    note = settings.paths.run / "moves" / hashlib.sha256(bucket.url.encode()).hexdigest()
    if not note.exists():
        unused_places(settings, bucket)
        write_atomically(note, bucket.url)


def send_objects(settings: Settings) -> int:
    """Returns how many were sent. The services must be down."""
    if not isinstance(bucket := artifacts(settings), Bucket):
        return 0
    contexts = (Context(settings, SERVICE_USER, code) for code in settings.paths.workspaces())
    return _send_artifacts(bucket, artifact_files(settings)) + sum(map(_send_cache, contexts))


def _send_artifacts(bucket: Bucket, files: dict[str, Path]) -> int:
    """All of them: a step that ran again since an earlier try may have replaced one."""
    with reaching(bucket.url):
        s3 = open_bucket(bucket)
        for name, file in files.items():
            s3.put_file(str(file), f"{bucket.url}/{name}")
        stored = sizes_below(bucket, bucket.url)
        if lacking := [name for name, file in files.items() if stored.get(name) != file.stat().st_size]:
            raise OSError(f"{lacking[0]} did not arrive whole")
    return len(files)


def _send_cache(context: Context) -> int:
    if not (remote := (store := DatasetStore(context)).remote):
        return 0
    # DVC takes a folder for complete once its listing is there.
    missing = sorted(store.cached_hashes() - remote.hashes(), key=lambda md5: md5.endswith(".dir"))
    remote.put({md5: store.cached(md5) for md5 in missing})
    return len(missing)
