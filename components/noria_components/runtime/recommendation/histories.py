"""What each user of the training table took. Users are kept as hashes of their ids."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.arrays import Arrays
from noria_components.runtime.recommendation.ranking import Places


def history_arrays(ids: Sequence[str], users: Places, items: Places, liked: NDArray[np.bool_]) -> Arrays:
    keys = np.array([_key(user) for user in ids], np.uint64)[users]
    order = np.argsort(keys, kind="stable")
    known, starts = np.unique(keys[order], return_index=True)
    rows = {"items": items[order].astype(np.int32), "liked": liked[order]}
    return {"users": known, "starts": np.append(starts, len(keys)), **rows}


def history_of(arrays: Arrays, user: str) -> dict[int, bool]:
    """Whether each item was liked, the oldest first."""
    key, users = _key(user), arrays["users"]
    place = int(np.searchsorted(users, key))
    if place == len(users) or users[place] != key:
        return {}
    rows = slice(*arrays["starts"][place : place + 2])
    return dict(zip(arrays["items"][rows].tolist(), arrays["liked"][rows].tolist(), strict=True))


def _key(user: str) -> np.uint64:
    return np.uint64(int.from_bytes(blake2b(user.encode(errors="replace"), digest_size=8).digest()))
