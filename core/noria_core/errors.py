"""The errors that Noria raises on purpose. Each message says what is wrong and what to do next."""


class NoriaError(Exception):
    """Something failed for a reason that Noria can name. A command exits 1."""


class Refusal(NoriaError):
    """The request cannot be met as it stands, and trying again will not help. A command exits 2."""


class NotFound(Refusal):
    """The request names something that does not exist in this workspace."""


class Conflict(Refusal):
    """The request clashes with what is already stored or running."""


class TooLarge(Refusal):
    """The input is past a stated limit."""
