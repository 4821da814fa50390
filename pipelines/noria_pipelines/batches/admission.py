"""From what is asked to what will be scored, refusing at once whatever is known not to work."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noria_components.capabilities.forms import read_typed
from noria_components.shelving.rows import MOST_FILE_BYTES
from noria_components.tables.schema import (
    AUDIO_CLASSIFICATION,
    IMAGE_CLASSIFICATION,
    OBJECT_DETECTION,
    OCR,
    TEXT_CLASSIFICATION,
)
from noria_components.tables.wording import listed, printable, quoted, require_columns
from noria_core.accounts.identity import as_themselves
from noria_core.accounts.permissions import Permission
from noria_core.context import Context
from noria_core.database.tables import DatasetVersion, Listing, Training
from noria_core.errors import Forbidden, NotFound, Refusal
from noria_core.gateway.plans import LATEST, LIVE, Traffic
from noria_core.jobs.admission import require_fit, require_priority, usable_machines
from noria_core.jobs.records import INFERENCE_CLUSTER, JobRequest, Needs, Priority
from noria_core.model_folders import guest_memory_mb
from noria_core.states import Made
from noria_pipelines.batches.records import BatchRequest
from noria_pipelines.datasets import inbox, uploads
from noria_pipelines.datasets.lookup import address_of, get_version
from noria_pipelines.datasets.records import Holds
from noria_pipelines.market.interfaces import Interface, interface_in, read_manifest
from noria_pipelines.market.listings import get_owned, get_published
from noria_pipelines.runs.outputs import training_spec

_COMMAND = ("python", "-m", "noria_pipelines.batches.job")
_TABLE_MB, _ENCODER_MB = 1024, 2048
_WITH_ENCODERS = (TEXT_CLASSIFICATION, IMAGE_CLASSIFICATION, AUDIO_CLASSIFICATION, OBJECT_DETECTION, OCR)
# A workbook is read whole, and is a zip.
_WORKBOOK_GROWTH = 40
# Of a file on its way to a guest.
_FILE_COPIES = 5


@dataclass(frozen=True)
class Admitted:
    listing: Listing
    version: int
    data: DatasetVersion | None
    source: str


def admit(context: Context, request: BatchRequest) -> Admitted:
    request.require_one_source()
    listing = published(context, request.model)
    number = _version_of(listing, request.version)
    interface = interface_of(context, listing, number)
    values_for(interface, request)
    interface = interface.in_batches(request.values)
    if interface.takes and request.keep:
        raise Refusal("Columns are kept only of tables. Each answer of this model names its file.")
    if request.intervals:
        interface.require_intervals()
    require_fit(context, job_request(context, request, listing.scene.kind))
    if not request.dataset:
        return Admitted(listing, number, None, printable(file_of(context, request).name))
    data = get_version(context, request.dataset, request.dataset_version)
    _require_fitting(data, listing, interface, request)
    _require_discreet(context, data, listing, interface)
    return Admitted(listing, number, data, address_of(context, data.dataset))


def published(context: Context, name: str) -> Listing:
    get_owned(context, name)
    return get_published(context, name)


def model_folder(context: Context, listing: Listing, number: int) -> Path:
    for one in listing.versions:
        if one.version == number:
            return context.settings.paths.root / one.folder
    raise NotFound(f'Version {number} of "{listing.scene.code}" has been deleted.')


def interface_of(context: Context, listing: Listing, number: int) -> Interface:
    return interface_in(read_manifest(model_folder(context, listing, number)), number).in_batches()


def values_for(model: Interface, request: BatchRequest) -> dict[str, Any]:
    """The options that hold for every row, as the model takes them."""
    if request.values and not model.capability:
        raise Refusal("Only a capability takes values for all its rows. Give this model columns.")
    fields = model.capability.fields if model.capability else ()
    return read_typed([one for one in fields if not one.medium], request.values)


def file_of(context: Context, request: BatchRequest) -> Path:
    if request.upload:
        return uploads.entry_of(context, request.upload)
    return inbox.inbox_entry(context.folder, str(request.file))


def job_request(
    context: Context, request: BatchRequest, kind: str, data: Path | None = None, model: Path | None = None
) -> JobRequest:
    cluster, priority = request.cluster or INFERENCE_CLUSTER, Priority(request.priority or Priority.NORMAL)
    # Airflow's form starts batches too, and asks only whether they may train.
    require_priority(as_themselves(context), priority)
    books = [file.stat().st_size for file in data.rglob("*.[xX][lL][sS]*")] if data else []
    wanted_mb = _ENCODER_MB if kind in _WITH_ENCODERS else _TABLE_MB
    wanted_mb += _WORKBOOK_GROWTH * max(books, default=0) >> 20
    wanted_mb += guest_memory_mb(model) if model else 0
    # A batch that has succeeded has no inputs left.
    if model and data and model.exists() and read_manifest(model).get("capability"):
        largest = max((file.stat().st_size for file in data.rglob("*")), default=0)
        wanted_mb += _ENCODER_MB - _TABLE_MB + (_FILE_COPIES * min(largest, MOST_FILE_BYTES) >> 20)
    largest_mb = max(machine.memory_mb for machine in usable_machines(context, cluster))
    needs = Needs(cpus=request.cpus, memory_mb=request.memory_mb or min(wanted_mb, largest_mb))
    return JobRequest(
        key="batch", command=_COMMAND, needs=needs, cluster=cluster, priority=priority, built_in=True
    )


def versions_of(listing: Listing) -> dict[str, int]:
    """By alias, and by number."""
    numbers = [one.version for one in listing.versions]
    names = {LIVE: listing.live_version, LATEST: max(numbers), **Traffic(**listing.traffic).aliases}
    return names | {str(number): number for number in reversed(numbers)}


def _version_of(listing: Listing, wanted: str) -> int:
    if wanted not in (known := versions_of(listing)):
        there = listed(list(known), 20)
        raise NotFound(f'"{listing.scene.code}" has no published version {quoted(wanted)}. It has {there}.')
    return known[wanted]


def _require_discreet(context: Context, data: DatasetVersion, listing: Listing, model: Interface) -> None:
    """A model that Noria did not train may answer with the very cells that it reads."""
    dataset = data.dataset
    if not (read := [column.name for column in model.inputs if column.name in dataset.sensitive]):
        return
    if dataset.workspace == context.workspace and as_themselves(context).may(Permission.REVEAL):
        return
    query = context.select(Training).filter_by(scene_id=listing.scene_id, model_version=model.version)
    training = context.first(query)
    if training and training.made is not Made.TRAINED and not training_spec(context, training):
        raise Forbidden(
            f"{quoted(read[0])} is sensitive, and an imported model could repeat it in its answers. "
            "Only someone who may reveal it can start this batch."
        )


def _require_fitting(data: DatasetVersion, listing: Listing, model: Interface, request: BatchRequest) -> None:
    dataset = data.dataset
    if model.takes and dataset.holds != Holds.MEDIA:
        files = "sounds" if model.takes == "audio" else f"{model.takes}s"
        raise Refusal(f'"{listing.scene.code}" scores {files}, which "{dataset.name}" does not hold.')
    if not model.takes and dataset.holds != Holds.TABLE:
        raise Refusal(f'"{listing.scene.code}" scores a table, which "{dataset.name}" does not hold.')
    if hidden := [name for name in request.keep if name in dataset.sensitive]:
        raise Forbidden(f"{quoted(hidden[0])} is sensitive, and cannot be kept in a result. Keep an id.")
    # The dataset remembers the columns of its latest version. The job checks an earlier one's.
    if not (model.takes or request.dataset_version):
        names = [column["name"] for column in dataset.columns]
        inputs = [column.name for column in model.inputs if column.name not in model.optional]
        require_columns(dataset.name, names, inputs, "The model needs it.")
        require_columns(dataset.name, names, request.keep, "Correct the columns to keep.")
