"""DVC's remote in S3, which holds a copy of one repository's cache."""

import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from noria_core.settings import Bucket
from noria_pipelines.buckets import holds_any, open_bucket, reaching


class Remote:
    def __init__(self, bucket: Bucket, folder: str) -> None:
        self._bucket, self.url = bucket, f"{bucket.url.rstrip('/')}/{folder}"

    def config(self) -> dict[str, str]:
        names = {
            "endpointurl": self._bucket.endpoint,
            "region": self._bucket.region,
            "access_key_id": self._bucket.access_key,
            "secret_access_key": self._bucket.secret_key,
        }
        return {"url": self.url} | {name: value for name, value in names.items() if value}

    @contextmanager
    def reached(self) -> Iterator[None]:
        """DVC takes minutes to give up on a server that is down, so one question comes first."""
        with self._named_errors():
            holds_any(self._bucket, self.url)
            yield

    def restore(self, cache: Path, blob: Path) -> None:
        blob.parent.mkdir(parents=True, exist_ok=True)
        with self._named_errors(), tempfile.TemporaryDirectory(dir=cache) as folder:
            draft = Path(folder, "blob")
            open_bucket(self._bucket).get_file(f"{self.url}/{blob.relative_to(cache)}", str(draft))
            draft.chmod(0o444)
            draft.replace(blob)

    def hashes(self) -> set[str]:
        with self.reached():
            names = open_bucket(self._bucket).find(f"{self.url}/files/md5")
        return {"".join(name.split("/")[-2:]) for name in names}

    def put(self, files: Mapping[str, Path]) -> None:
        """By their hashes, in this order."""
        with self.reached():
            bucket = open_bucket(self._bucket)
            for md5, file in files.items():
                bucket.put_file(str(file), self._url_of(md5))

    def drop(self, hashes: Collection[str]) -> None:
        with self._named_errors():
            if there := self.hashes().intersection(hashes):
                open_bucket(self._bucket).rm(list(map(self._url_of, there)))

    def _url_of(self, md5: str) -> str:
        return f"{self.url}/files/md5/{md5[:2]}/{md5[2:]}"

    def _named_errors(self) -> AbstractContextManager[None]:
        return reaching(f"DVC's remote {self.url}")
