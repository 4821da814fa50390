"""What the client's parts share. Each of their methods is one route of the REST API."""

from noria.client import transfers
from noria.client.http import Api, Json
from noria.client.transfers import Data

# Long enough for the supervisor to restart a service.
PATIENCE_S = 90
Items = list[Json]


class Part:
    def __init__(self, api: Api, progress: bool) -> None:
        self._api, self._progress = api, progress

    def _json(self, method: str, *path: object, body: Json | None = None, **query: object) -> Json:
        answer: Json = self._api.call(method, *path, body=body, **query)
        return answer

    def _upload(self, data: Data) -> str:
        return transfers.upload(self._api, data, self._progress)

    def _with_data(self, data: "Data | None", options: Json) -> Json:
        """Uploads the data, and the option `test`, which is data too."""
        parts = {"upload": data, "test_upload": options.pop("test", None)}
        return options | {name: self._upload(part) for name, part in parts.items() if part is not None}
