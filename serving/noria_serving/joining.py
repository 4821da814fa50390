"""How a model's own lane joins the gateway, and gets the files of a version."""

import asyncio
import contextlib
import re
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.responses import Response, StreamingResponse

from noria_components.features.records import store_name
from noria_core.jobs import transfer
from noria_serving import frames
from noria_serving.access import Access
from noria_serving.catalogue import Catalogue
from noria_serving.descriptions import manifest_of
from noria_serving.exchange import Request
from noria_serving.lane.orders import Room
from noria_serving.models import ServedModel
from noria_serving.pool.lanes import Lanes
from noria_serving.problems import HttpError

LANES = r"/lanes/(?P<scene>[0-9]{1,18})"
JOIN = re.compile(rf"{LANES}\?(?P<room>.*)")


class Door:
    def __init__(self, access: Access, catalogue: Catalogue, lanes: Lanes) -> None:
        self._access, self._catalogue, self._lanes = access, catalogue, lanes

    def let_in(self, asked: re.Match[str], headers: dict[bytes, bytes], transport: asyncio.Transport) -> None:
        """From here on, the connection carries frames."""
        model = self._model(asked, headers.get(b"authorization", b""))
        if headers.get(b"noria-protocol") != frames.PROTOCOL.encode():
            raise HttpError(
                HTTPStatus.UPGRADE_REQUIRED, "Install the gateway's release of Noria on the node."
            )
        try:
            room = Room.model_validate(dict(parse_qsl(asked["room"])))
        except ValueError:
            raise HttpError(HTTPStatus.BAD_REQUEST, "A lane says what room it has.") from None
        transport.write(f"HTTP/1.1 101 Switching Protocols\r\nupgrade: {frames.PROTOCOL}\r\n\r\n".encode())
        transport.set_protocol(_Greeting(self, model, room, transport))

    def greet(self, model: ServedModel, room: Room, transport: asyncio.Transport, data: bytes) -> None:
        link = self._lanes.join(model.scene_id, room)
        transport.set_protocol(link)
        link.connection_made(transport)
        link.data_received(data)
        model.load.inherit(len(self._lanes.own(model.scene_id)), model.route.placement)
        self._catalogue.settle(model)

    async def files(self, request: Request, asked: re.Match[str]) -> Response:
        version = self._model(asked, request.authorization).named(asked["version"])
        return StreamingResponse(transfer.pack(version.folder), media_type="application/x-tar")

    async def features(self, request: Request, asked: re.Match[str]) -> Response:
        model, name = self._model(asked, request.authorization), asked["name"]
        file = self._lanes.features_of(model.name) / store_name(name)
        with contextlib.suppress(FileNotFoundError):
            # Taken before the file is opened: if it is replaced in between, the lane only asks once more.
            tag = f'"{file.stat().st_mtime_ns}"'
            if request.header(b"if-none-match") == tag.encode():
                return Response(status_code=HTTPStatus.NOT_MODIFIED)
            if await _learned_from(model, name):
                return StreamingResponse(_chunks(file), headers={"etag": tag})
        raise HttpError(HTTPStatus.NOT_FOUND, "That model has no such feature set here.")

    def _model(self, asked: re.Match[str], authorization: bytes) -> ServedModel:
        scene_id = int(asked["scene"])
        self._access.require_lane(authorization, scene_id)
        for model in self._catalogue.models.values():
            if model.scene_id == scene_id:
                return model
        raise HttpError(HTTPStatus.NOT_FOUND, "That model is not published.")


class _Greeting(asyncio.Protocol):
    """The lane speaks first, once it has read the answer to its request."""

    def __init__(self, door: Door, model: ServedModel, room: Room, transport: asyncio.Transport) -> None:
        self._door, self._lane = door, (model, room, transport)

    def data_received(self, data: bytes) -> None:
        self._door.greet(*self._lane, data)


async def _learned_from(model: ServedModel, name: str) -> bool:
    for version in list(model.versions.values()):
        with contextlib.suppress(HttpError):
            features = (await manifest_of(model, version)).features
            if features and any(one.name == name for one in features.sets):
                return True
    return False


def _chunks(file: Path) -> Iterator[bytes]:
    with file.open("rb") as content:
        yield from transfer.chunks(content)
