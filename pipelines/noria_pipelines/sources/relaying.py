"""A relay's turn. Its rows go out in stretches with fixed bounds, whose keys make a second try harmless."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from noria_components.tables.masking import MASK
from noria_components.tables.wording import require_columns
from noria_core.accounts.identity import as_themselves
from noria_core.accounts.permissions import Permission
from noria_core.context import Context
from noria_core.database.tables import Landing, Relay
from noria_pipelines.apart import apart
from noria_pipelines.datasets.lookup import latest_version
from noria_pipelines.predictions.reading import sensitive_columns
from noria_pipelines.sources.lookup import landings_of, part_file
from noria_pipelines.sources.outbox import has_delivery, write_back
from noria_pipelines.sources.records import Row
from noria_pipelines.sources.scoring import answers_for

_AT_ONCE = 500
# Then the other relays and sources have their turn.
_STRETCHES = 100


def next_of(context: Context, relay: Relay) -> int | None:
    """The number of the landing, or the dataset version, that is to be written next."""
    if relay.doing:
        return relay.doing
    if relay.source:
        later = landings_of(context, relay.source).where(Landing.number > relay.done, Landing.rows > 0)
        landing = context.first(later.order_by(Landing.number))
        return landing.number if landing else None
    latest = latest_version(context, relay.dataset) if relay.dataset else None
    return latest.number if latest and latest.number > relay.done else None


@apart
def run_relay(context: Context, number: int) -> None:
    """It acts as its maker."""
    with context.lock(f"relay.{number}"):
        relay = context.get(Relay, number)
        maker = as_themselves(replace(context, actor=relay.created_by))
        maker.require(Permission.PUBLISH)
        for _ in islice(_steps(maker, relay), _STRETCHES):
            pass


def _steps(context: Context, relay: Relay) -> Iterator[None]:
    while number := next_of(context, relay):
        relay = context.update(relay, doing=number)
        for rows in _stretches(context, relay, number):
            key = f"relay-{relay.id}-{number}-{relay.passed}"
            is_stored = has_delivery(context, relay.sink, key)
            write_back(context, relay.sink, key, [] if is_stored else _answered(context, relay, rows))
            count = len(rows)
            relay = context.update(relay, passed=relay.passed + count, rows=relay.rows + count, problem=None)
            yield
        relay = context.update(relay, done=number, doing=None, passed=0, problem=None)


def _stretches(context: Context, relay: Relay, number: int) -> Iterator[list[Row]]:
    from noria_pipelines.sources.ledger import batches_in

    if relay.source:
        skip = relay.passed
        for batch in batches_in(part_file(context, relay.source, number), _AT_ONCE):
            if skip < len(batch):
                yield batch.slice(skip).to_pylist()
            skip = max(skip - len(batch), 0)
    elif relay.dataset:
        from noria_pipelines.sources.labels import changed_labels

        frame = changed_labels(context, relay.dataset, relay.done, number, relay.keep)
        for start in range(relay.passed, len(frame), _AT_ONCE):
            part = frame.iloc[start : start + _AT_ONCE].astype(object)
            yield [
                {str(k): v for k, v in row.items()}
                for row in part.where(part.notna(), None).to_dict("records")
            ]


def _answered(context: Context, relay: Relay, rows: list[Row]) -> list[Row]:
    if not (relay.source and relay.scene):
        return rows
    require_columns(relay.source.code, relay.source.columns, relay.keep, "Correct the columns to keep.")
    # A stream has no null, so a field that the source has had and this record lacks is a missing value.
    rows = [dict.fromkeys(relay.source.columns) | row for row in rows]
    # A column may have been marked, or the maker's role changed, since the relay was made.
    revealed = relay.keep if context.may(Permission.REVEAL) else ()
    hidden = sensitive_columns(context, relay.scene.id).difference(revealed)
    answers = answers_for(context, relay.scene.code, rows, hidden)
    return [
        {name: MASK if name in hidden else row[name] for name in relay.keep or row} | answer
        for row, answer in zip(rows, answers, strict=True)
    ]
