"""Keeps heavy work out of the portal's process.

pandas, Great Expectations, DVC and MLflow take a gigabyte, and hold the interpreter while they work. In the
portal, a function marked `apart` runs in a worker that ends when it has been idle. Elsewhere it just runs.
"""

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from queue import LifoQueue
from typing import Any, ParamSpec, TypeVar, cast

from loky import BrokenProcessPool, ProcessPoolExecutor

from noria_core.collector import collect_rarely
from noria_core.errors import NoriaError

WORKERS = 4
_IDLE_S = 180

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# The worker that was used last comes first, because it has its imports behind it.
_free: LifoQueue[ProcessPoolExecutor | None] | None = None


@contextmanager
def workers() -> Iterator[None]:
    global _free
    free: LifoQueue[ProcessPoolExecutor | None] = LifoQueue()
    _free = free
    for _ in range(WORKERS):
        free.put(None)
    try:
        yield
    finally:
        _free = None
        for worker in filter(None, free.queue):
            worker.shutdown(kill_workers=True)


def apart(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if (free := _free) is None:
            return function(*args, **kwargs)
        worker = free.get()
        try:
            worker = worker or ProcessPoolExecutor(1, timeout=_IDLE_S, initializer=collect_rarely)
            return cast(
                "Result", worker.submit(_run, function.__module__, function.__name__, args, kwargs).result()
            )
        except BrokenProcessPool as error:
            worker = None
            raise NoriaError("The work was cut off, perhaps for lack of memory. Try again.") from error
        finally:
            free.put(worker)

    return call


def _run(module: str, name: str, args: Any, kwargs: Any) -> Any:
    return getattr(importlib.import_module(module), name)(*args, **kwargs)
