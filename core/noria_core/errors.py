"""The errors that Noria raises on purpose. Each message says what is wrong and what to do next."""


class NoriaError(Exception):
    """Something failed for a reason that Noria can name. A command exits 1."""

    retry_after_s: int | None = None
    """Set where the same request may succeed after this many seconds."""


class Refusal(NoriaError):
    """The request cannot be met as it stands, and trying again will not help. A command exits 2."""


class NotFound(Refusal):
    """The request names something that does not exist in this workspace."""


class Conflict(Refusal):
    """The request clashes with what is already stored or running."""


class TooLarge(Refusal):
    """The input is past a stated limit."""


class Unauthenticated(Refusal):
    """The caller has given no credentials, or ones that do not hold."""


class Forbidden(Refusal):
    """The caller is known, and may not do this."""


class Throttled(Refusal):
    """The caller has tried too often, and must wait."""


# The HTTP status of each, the most particular first.
STATUSES: dict[type[NoriaError], int] = {
    Unauthenticated: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    TooLarge: 413,
    Throttled: 429,
    Refusal: 422,
    NoriaError: 503,
}
