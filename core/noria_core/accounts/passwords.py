"""Passwords, stored as Argon2id hashes."""

import unicodedata
from functools import cache
from threading import BoundedSemaphore

from pwdlib import PasswordHash

from noria_core.errors import Refusal

MIN_LENGTH, MAX_LENGTH = 10, 256
_HASHER = PasswordHash.recommended()
# Each hash takes 64 MB, so a burst of sign-ins waits its turn.
_AT_ONCE = BoundedSemaphore(2)


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise Refusal(f"A password has {MIN_LENGTH} to {MAX_LENGTH} characters.")
    with _AT_ONCE:
        return _HASHER.hash(_normal(password))


def password_matches(password: str, stored: str | None) -> bool:
    """Takes as long without a stored hash, so that the time does not tell which accounts exist."""
    against = stored or _decoy()
    with _AT_ONCE:
        return _HASHER.verify(_normal(password), against) and stored is not None


def _normal(password: str) -> str:
    # Keyboards differ in how they compose the same letters.
    return unicodedata.normalize("NFKC", password)


@cache
def _decoy() -> str:
    return hash_password("x" * MIN_LENGTH)
