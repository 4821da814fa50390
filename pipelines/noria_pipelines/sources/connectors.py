"""What reads from, and writes to, each kind of source."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Protocol, cast

from noria_components.tables.masking import MASK
from noria_core.database.tables.sources import SourceKind
from noria_core.errors import NoriaError, Refusal
from noria_pipelines.sources.ledger import Ledger
from noria_pipelines.sources.records import Row

_EXTRAS = {"redis": "redis", "psycopg": "postgresql"}


class Connector(Protocol):
    """A module named for its kind. Nothing is outside a push source, so that kind has none."""

    def pull(self, ledger: Ledger) -> None:
        """Land what is new."""

    def send(self, ledger: Ledger, number: int, rows: list[Row]) -> None:
        """Write a delivery to `out`, unless it is there. Deliveries come in the order of their numbers."""


@contextmanager
def connected(ledger: Ledger) -> Iterator[Connector]:
    """Each driver has errors of its own, and some quote the password."""
    kind = SourceKind(ledger.source.kind)
    try:
        yield cast("Connector", import_module(f"noria_pipelines.sources.kinds.{kind}"))
    except NoriaError:
        raise
    except ModuleNotFoundError as error:
        if extra := _EXTRAS.get(str(error.name)):
            raise Refusal(f'This needs {error.name}. Install Noria with its "{extra}" extra.') from None
        raise Refusal(f"This needs {error.name}. Install it beside Noria.") from None
    except Exception as error:
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0] or type(error).__name__
        cause = cause.replace(ledger.secret, MASK) if ledger.secret else cause
        raise NoriaError(f'The source "{ledger.source.code}" failed: {cause.rstrip(".")}.') from None
