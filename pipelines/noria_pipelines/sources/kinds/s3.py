"""The objects under a prefix in S3. An object appears whole, so none has to settle."""

from pathlib import Path
from typing import Any

from noria_core.errors import Refusal
from noria_core.settings import Bucket
from noria_pipelines.buckets import open_bucket
from noria_pipelines.sources.files import File, delivery_file, land_files
from noria_pipelines.sources.ledger import Ledger
from noria_pipelines.sources.records import Row


def pull(ledger: Ledger) -> None:
    s3, root = _opened(ledger), ledger.spec.address.removeprefix("s3://").rstrip("/") + "/"
    bucket, _, prefix = root.partition("/")

    def copy(file: File, local: Path) -> bool:
        try:
            s3.get_file(root + file.path, str(local))
        except FileNotFoundError:
            return False
        except PermissionError:
            raise Refusal(f"{file.name} cannot be read with this key.") from None
        return True

    # s3fs's own listing takes a missing bucket, or a refusal, for an empty one.
    files: list[File] = []
    more: dict[str, str] = {}
    while True:
        page = s3.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, **more)
        files += [
            File(one["LastModified"].timestamp(), one["Key"].removeprefix(prefix), one["ETag"])
            for one in page.get("Contents", ())
            if not one["Key"].endswith("/")
        ]
        if not page["IsTruncated"]:
            return land_files(ledger, files, copy)
        more = {"ContinuationToken": page["NextContinuationToken"]}


def send(ledger: Ledger, number: int, rows: list[Row]) -> None:
    name, content = delivery_file(ledger, number, rows)
    _opened(ledger).pipe_file(f"{ledger.spec.out.rstrip('/')}/{name}", content)


def _opened(ledger: Ledger) -> Any:
    place = ledger.spec.model_dump(include={"endpoint", "region", "access_key"})
    return open_bucket(Bucket(url=ledger.spec.address, secret_key=ledger.secret, **place))
