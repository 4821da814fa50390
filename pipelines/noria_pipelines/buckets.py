"""Reaching S3, or a server that speaks its protocol."""

from typing import Any

from noria_core.errors import Refusal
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
