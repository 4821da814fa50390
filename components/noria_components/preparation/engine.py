"""DuckDB, shut in: it reads the files that it is given, writes in one folder, and loads no extension."""

from collections.abc import Iterable
from pathlib import Path

import duckdb

Engine = duckdb.DuckDBPyConnection

# DuckDB's limit leaves out Python, the Parquet writer's buffers and what its allocator holds back.
_COUNTED_SHARE = 0.45
_THREAD_MB = 400


def name(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def literals(values: Iterable[object]) -> str:
    return ", ".join(map(literal, values))


def locked_engine(scratch: Path, readable: Iterable[Path], memory_mb: int, threads: int) -> Engine:
    """`memory_mb` is for the whole process. What does not fit spills into `scratch`."""
    engine = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_community_extensions": False,
            "allow_persistent_secrets": False,
            "memory_limit": f"{int(memory_mb * _COUNTED_SHARE)}MiB",
            "threads": max(1, min(threads, memory_mb // _THREAD_MB)),
            "temp_directory": str(scratch / "spilled"),
            "preserve_insertion_order": False,
        }
    )
    for setting in (
        "TimeZone = 'UTC'",
        "python_enable_replacements = false",
        "enable_progress_bar = false",
        "enable_external_file_cache = false",
        f"allowed_directories = [{literal(scratch)}]",
        f"allowed_paths = [{literals(readable)}]",
        "enable_external_access = false",
        "lock_configuration = true",
    ):
        engine.execute(f"SET {setting}")
    return engine
