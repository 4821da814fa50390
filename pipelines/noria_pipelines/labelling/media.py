"""The images, sounds and videos of a round. Each has an address that is good for one handout."""

from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from itsdangerous import BadData, URLSafeSerializer

from noria_components.labels.exchange import Media
from noria_components.labels.media import mime_type, shown
from noria_core.accounts.identity import Identity, known_secrets
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, transaction
from noria_core.database.tables import Assignment, Dataset, Handout, Round
from noria_core.errors import NotFound
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Service, Settings
from noria_pipelines.datasets.lookup import at_home, notes_folder
from noria_pipelines.datasets.store import DatasetStore

MEDIA_TAGS = {"Image": "image", "Audio": "audio", "Video": "video"}


def media_url(settings: Settings, handout_id: int, md5: str, name: str) -> str:
    """It hides the file's name, which often gives the class away. The audio player wants the suffix."""
    ticket = f"{_signer(settings).dumps([handout_id, md5])}/item{PurePosixPath(name).suffix.lower()}"
    if settings.label_studio_url:
        return f"{settings.link_to(Service.PORTAL)}/media/{ticket}"
    return f"{urlsplit(settings.link_to(Service.LABEL_STUDIO)).path}/noria/media/{ticket}"


def open_ticket(settings: Settings, identity: Identity | None, ticket: str, name: str) -> tuple[Path, str]:
    """The file and its type. An outside Label Studio names nobody, so its tickets end with the round."""
    try:
        handout_id, md5 = _signer(settings).loads(ticket)
    except BadData:
        raise NotFound("There is no such file.") from None
    with transaction(settings, writing=False) as session:
        handout = session.get(Handout, handout_id)
        if handout and identity:
            may = Permission.LABEL in identity.permissions_in(handout.workspace)
            allowed = may and identity.username == handout.person
        else:
            is_open = handout and session.get_one(Round, handout.round_id).closed_at is None
            allowed = bool(is_open and settings.label_studio_url)
        if not (handout and allowed):
            raise NotFound("There is no such file.")
        dataset = session.get_one(Assignment, handout.assignment_id).dataset
    return file_to_show(Context(settings, SERVICE_USER, dataset.workspace), dataset, md5, name)


def file_to_show(context: Context, dataset: Dataset, md5: str, name: str) -> tuple[Path, str]:
    path = DatasetStore(at_home(context, dataset)).blob(md5)
    return shown(
        Media(name, path, mime_type(name).partition("/")[0]), notes_folder(context, dataset) / "shown"
    )


def _signer(settings: Settings) -> URLSafeSerializer:
    return URLSafeSerializer(known_secrets(settings.paths).portal_secret_key, salt="media")
