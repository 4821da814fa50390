"""Where a job keeps embeddings. This module imports no NumPy."""

from pathlib import Path

from noria_core.jobs.folders import JobFolder


def workspace_cache(job: JobFolder) -> Path:
    """On every node a job lies in `jobs` under its workspace's folder, wherever that node's home is."""
    return job.root.absolute().parents[1] / "embeddings"
