"""Making, showing and deleting relays."""

from sqlalchemy import delete

from noria_components.tables.wording import require_columns
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Delivery, Relay
from noria_core.errors import Conflict, Refusal
from noria_core.paging import Page, Paging
from noria_pipelines.datasets.goals import require_table
from noria_pipelines.datasets.lookup import get_own_version
from noria_pipelines.market.calling import interface_of
from noria_pipelines.market.listings import get_owned, get_served
from noria_pipelines.predictions.reading import sensitive_columns
from noria_pipelines.sources.lookup import get_source
from noria_pipelines.sources.outbox import require_writable
from noria_pipelines.sources.records import NewRelay, RelayView


@needs(Permission.PUBLISH)
def add_relay(context: Context, new: NewRelay) -> RelayView:
    """It starts with the source's first record, or with the dataset's latest version."""
    if new.source and new.model and not new.dataset:
        ends = _scoring(context, new.source, new.model, new.keep)
    elif new.dataset and new.sink and not (new.source or new.model):
        ends = _labels(context, new.dataset, new.keep)
    else:
        raise Refusal("A relay needs a source and a model, or a dataset and a sink.")
    require_writable(sink := get_source(context, str(new.sink or new.source)))
    with context.lock("relays"):
        if same := context.first(context.select(Relay).filter_by(sink_id=sink.id, **ends)):
            raise Conflict(f"Relay {same.id} does this already. A second would write each row twice.")
        relay = context.add(Relay(sink_id=sink.id, keep=list(new.keep), created_by=context.actor, **ends))
    context.audit("relay.created", sink.code, relay=relay.id, **new.model_dump(include={"model", "dataset"}))
    return _view(relay)


@needs(Permission.READ)
def list_relays(context: Context, paging: Paging) -> Page[RelayView]:
    with context.reading() as session:
        return paging.of(session, context.select(Relay).order_by(Relay.id), _view)


@needs(Permission.PUBLISH)
def delete_relay(context: Context, number: int) -> None:
    """With the rows that the sink has not taken, which would hold up its other relays."""
    relay = context.get(Relay, number)
    unsent = delete(Delivery).filter_by(source_id=relay.sink_id, sent=False)
    with context.lock(f"relay.{number}"), context.lock(f"sink.{relay.sink_id}"), context.writing() as session:
        session.execute(unsent.where(Delivery.key.startswith(f"relay-{number}-")))
        session.execute(delete(Relay).filter_by(id=number))
    context.audit("relay.deleted", relay.sink.code, relay=number)


def _scoring(context: Context, source: str, model: str, keep: tuple[str, ...]) -> dict[str, int]:
    get_owned(context, model)
    listing, interface = get_served(context, model), interface_of(context, model)
    if interface.takes or interface.together:
        raise Refusal(f'"{model}" does not answer a table\'s rows one by one. Score with it in a batch.')
    if sensitive_columns(context, listing.scene_id).intersection(keep):
        context.require(Permission.REVEAL)
    return {"source_id": get_source(context, source).id, "scene_id": listing.scene_id}


def _labels(context: Context, name: str, keep: tuple[str, ...]) -> dict[str, int]:
    require_table(dataset := get_own_version(context, name).dataset)
    require_columns(
        dataset.name, [one["name"] for one in dataset.columns], keep, "Correct the columns to keep."
    )
    return {"dataset_id": dataset.id}


def _view(relay: Relay) -> RelayView:
    ends = {"source": relay.source, "model": relay.scene, "dataset": relay.dataset, "sink": relay.sink}
    return RelayView(
        **{name: getattr(relay, name) for name in RelayView.model_fields if name not in ends},
        **{name: row and row.code for name, row in ends.items()},
    )
