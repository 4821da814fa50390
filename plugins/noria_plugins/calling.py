"""Runs the function of a `@task.slot` in its slot. Whoever writes DAGs is trusted, so it may be a pickle."""

import json
import pickle
import sys

from noria_core.files import write_atomically
from noria_core.jobs.protocol import Shard

RESULT = "result.json"
_CALL = "call.pickle"


def leave_call(shard: Shard, call: bytes) -> None:
    (draft := shard.inputs / f".{_CALL}").write_bytes(call)
    draft.replace(shard.inputs / _CALL)


def main() -> None:
    shard = Shard.current()
    function, args, kwargs = pickle.loads((shard.inputs / _CALL).read_bytes())
    result = function(*args, **kwargs)
    try:
        text = json.dumps(result, default=lambda value: value.tolist())
    except (AttributeError, TypeError, ValueError):
        shard.refuse("The function must return what JSON can hold. Save anything else in the job's outputs.")
        sys.exit(2)
    write_atomically(shard.outputs / RESULT, text)


if __name__ == "__main__":
    main()
