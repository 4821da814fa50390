"""Reaching S3, or a server that speaks its protocol."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from noria_core.errors import NoriaError, Refusal
from noria_core.settings import Bucket


def open_bucket(bucket: Bucket) -> Any:
    """An fsspec file system that remembers no listing."""
    try:
        from s3fs import S3FileSystem
    except ModuleNotFoundError:
        raise Refusal('S3 needs s3fs. Install Noria with its "s3" extra.') from None
    return S3FileSystem(
        key=bucket.access_key or None,
        secret=bucket.secret_key or None,
        endpoint_url=bucket.endpoint or None,
        client_kwargs={"region_name": bucket.region or None},
        # s3fs tries again by itself.
        config_kwargs={"retries": {"total_max_attempts": 1}},
        use_listings_cache=False,
    )


@contextmanager
def reaching(place: str) -> Iterator[None]:
    """Names a failure of the setting storage, whichever library met it."""
    try:
        yield
    except NoriaError:
        raise
    except Exception as error:
        cause = str(error).rstrip(".")
        raise NoriaError(f"{place} failed: {cause}. Check the setting storage.") from error


def holds_any(bucket: Bucket, url: str) -> bool:
    """With one request, however much there is."""
    name, _, prefix = url.removeprefix("s3://").partition("/")
    found = open_bucket(bucket).call_s3("list_objects_v2", Bucket=name, Prefix=f"{prefix}/", MaxKeys=1)
    return bool(found.get("Contents"))


def sizes_below(bucket: Bucket, url: str) -> dict[str, int]:
    """Of the files, by their paths from there."""
    root = f"{url.removeprefix('s3://')}/"
    return {
        key.removeprefix(root): facts["size"]
        for key, facts in open_bucket(bucket).find(root, detail=True).items()
        if key.startswith(root) and not key.endswith("/")
    }
