"""How a model's own lane reaches the gateway, and gets the model's files from it."""

import http.client
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from noria_components.features.records import store_name
from noria_core.errors import NoriaError, Refusal
from noria_core.gateway.lanes import LaneSpec
from noria_core.jobs import transfer
from noria_serving import frames
from noria_serving.lane.orders import Order, Room

SILENCE_S = 30
"""The gateway pings its lanes, so this much silence means that it has gone."""


class Line:
    def __init__(self, spec: LaneSpec, scratch: Path) -> None:
        self._address, self._path = urlsplit(spec.gateway).netloc, f"/lanes/{spec.scene_id}"
        self._headers = {"Authorization": f"Bearer {spec.token}"}
        self._scratch = scratch

    @contextmanager
    def dial(self, room: Room) -> Iterator[socket.socket]:
        """Raises OSError when it is worth trying again."""
        with closing(self._connection()) as connection:
            headers = self._headers | {"Noria-Protocol": frames.PROTOCOL}
            connection.request("POST", f"{self._path}?{urlencode(dict(room))}", headers=headers)
            try:
                answer = connection.getresponse()
            except http.client.HTTPException as error:
                raise ConnectionError(error) from error
            if answer.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.UPGRADE_REQUIRED):
                raise Refusal(f"The gateway refused this lane: {answer.read().decode()}")
            if answer.status != HTTPStatus.SWITCHING_PROTOCOLS:
                raise ConnectionError(answer.status)
            # The gateway waits for this, so that no frame is read along with its answer's headers.
            connection.sock.sendall(frames.frame(frames.PING))
            yield connection.sock

    @contextmanager
    def fetch(self, order: Order) -> Iterator[Path]:
        with closing(self._connection()) as connection, tempfile.TemporaryDirectory(dir=self._scratch) as to:
            connection.request("GET", f"{self._path}/versions/{order.version}", headers=self._headers)
            answer = connection.getresponse()
            if answer.status != HTTPStatus.OK:
                raise NoriaError(f"The gateway answered {answer.status} when asked for the model's files.")
            transfer.unpack(transfer.chunks(answer), Path(to))
            yield Path(to)

    def copy_features(self, name: str, folder: Path, tag: str) -> str:
        """Replace the set's store in `folder`, unless `tag` says that it is current. Return the new tag."""
        with closing(self._connection()) as connection:
            headers = self._headers | {"If-None-Match": tag}
            connection.request("GET", f"{self._path}/features/{name}", headers=headers)
            answer = connection.getresponse()
            if answer.status in (HTTPStatus.NOT_MODIFIED, HTTPStatus.NOT_FOUND):
                return tag
            if answer.status != HTTPStatus.OK:
                raise NoriaError(f"The gateway answered {answer.status} when asked for a feature set.")
            folder.mkdir(exist_ok=True)
            with (draft := folder / ".draft").open("wb") as file:
                shutil.copyfileobj(answer, file)
            draft.replace(folder / store_name(name))
            return answer.headers["etag"]

    def _connection(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(self._address, timeout=SILENCE_S)
