"""The Python client."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from noria.client import predictions, transfers
from noria.client.batches import Batches, Timetables
from noria.client.capabilities import Capabilities
from noria.client.datasets import Datasets
from noria.client.environments import Environments
from noria.client.features import Features
from noria.client.feeds import Feeds
from noria.client.gating import Gate
from noria.client.http import Api, Json
from noria.client.labelling import Assignments, Catalogue, Labels, Projects
from noria.client.lineage import Lineage
from noria.client.log import Predictions
from noria.client.loop import Loops
from noria.client.market import Market, Subscriptions
from noria.client.models import Models
from noria.client.monitoring import Monitors
from noria.client.part import Items
from noria.client.people import Accounts, Members, Workspaces
from noria.client.scenes import Scenes
from noria.client.scheduler import Clusters, Jobs, Nodes
from noria.client.serving import Serving
from noria.client.shelves import Shelves
from noria.client.sources import Relays, Sources
from noria.client.statistics import Ratings, Statistics
from noria.client.trainings import Trainings
from noria.client.transfers import Data
from noria_core.errors import Refusal
from noria_core.names import DEFAULT_WORKSPACE
from noria_core.secrets import load_secrets
from noria_core.settings import Service, Settings, load_settings

if TYPE_CHECKING:
    import pandas as pd

    from noria_components.tables.schema import ReadOptions


class Client:
    """One workspace of a Noria installation. Answers are the REST API's, as plain dicts and lists.

    What is not given comes from NORIA_URL, NORIA_TOKEN and NORIA_WORKSPACE. Without a URL it is the
    installation on this machine, as its owner. Without a workspace it is your only one, or else `default`.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        workspace: str | None = None,
        *,
        progress: bool = True,
    ) -> None:
        settings = load_settings()
        self._root = _reach(
            settings, url or (str(settings.url) if settings.url else None), token or settings.token
        )
        self.workspaces, self.accounts = Workspaces(self._root, progress), Accounts(self._root, progress)
        self.clusters, self.nodes = Clusters(self._root, progress), Nodes(self._root, progress)
        self.workspace = workspace or settings.workspace or self._only_workspace()
        self._api, self._progress = self._root.below("workspaces", self.workspace), progress
        self.scenes = Scenes(self._api, progress)
        self.datasets = Datasets(self._api, progress)
        self.environments = Environments(self._api, progress)
        self.features = Features(self._api, progress)
        self.feeds = Feeds(self._api, progress)
        self.labels, self.catalogue = Labels(self._api, progress), Catalogue(self._api, progress)
        self.projects, self.assignments = Projects(self._api, progress), Assignments(self._api, progress)
        self.trainings, self.jobs = Trainings(self._api, progress), Jobs(self._api, progress)
        self.models = Models(self._api, progress)
        self.capabilities = Capabilities(self._api, progress)
        self.lineage = Lineage(self._api, progress)
        self.market = Market(self._api, progress)
        self.shelves = Shelves(self._api, progress)
        self.subscriptions = Subscriptions(self._api, progress)
        self.ratings = Ratings(self._api, progress)
        self.statistics = Statistics(self._api, progress)
        self.loops = Loops(self._api, progress)
        self.gate = Gate(self._api, progress)
        self.serving = Serving(self._api, progress)
        self.predictions = Predictions(self._api, progress)
        self.monitors = Monitors(self._api, progress)
        self.batches, self.timetables = Batches(self._api, progress), Timetables(self._api, progress)
        self.sources, self.relays = Sources(self._api, progress), Relays(self._api, progress)
        self.members = Members(self._api, progress)

    def train(
        self, data: "Data | None" = None, *, name: str, target: str | None = None, **options: Any
    ) -> Json:
        """Run the whole flow on a DataFrame, a file or `dataset=NAME`, and return the finished training."""
        return self.trainings.wait(self.trainings.create(data, name=name, target=target, **options)["id"])

    def predict(self, model: str, data: Data, *, intervals: bool = False, **reading: Any) -> "pd.DataFrame":
        """The columns of `noria predict`, with a line for each row. A DataFrame keeps its index."""
        import pandas as pd

        from noria_components.answer_fields import records_of
        from noria_components.tables.schema import ReadOptions

        with transfers.as_path(data) as path:
            header, *lines = answer_lines(self, model, path, ReadOptions(**reading), (), intervals)
        if header[0] == "file":
            fields = list(map(str, header[1:]))
            answers: list[Json] = [dict(zip(fields, line[1:], strict=True)) for line in lines]
            records = records_of(answers, fields, answers[0].get("probabilities", ()))
            return pd.DataFrame([{"file": line[0]} | one for line, one in zip(lines, records, strict=True)])
        return pd.DataFrame(
            lines, columns=header, index=data.index if isinstance(data, pd.DataFrame) else None
        )

    def dashboard(self, days: int = 7) -> Json:
        return dict(self._api.call("GET", "dashboard", days=days))

    def audit(self, q: str | None = None, *, platform: bool = False) -> Items:
        return (self._root if platform else self._api).every("audit", q=q)

    def _only_workspace(self) -> str:
        codes = [one["code"] for one in self._root.call("GET", "workspaces", page_size=2)["items"]]
        return str(codes[0]) if len(codes) == 1 else DEFAULT_WORKSPACE


def answer_lines(
    client: Client,
    model: str,
    path: Path,
    options: "ReadOptions",
    keep: Sequence[str],
    intervals: bool,
    values: Mapping[str, str] | None = None,
) -> Iterator[list[object]]:
    """The file is read here, as `noria predict` reads it, and only the model's inputs travel."""
    from noria_pipelines.local.lines import Layout
    from noria_pipelines.local.prediction import predict_lines
    from noria_pipelines.market.interfaces import Interface

    interface = Interface(**client.models.interface(model))
    ask = partial(predictions.ask, client._api, model, interface, progress=client._progress)
    return predict_lines(Layout(interface, keep, intervals), ask, path, options, values)


def _reach(settings: Settings, url: str | None, token: str | None) -> Api:
    if url is None:
        from noria.services.stack import as_running

        if not settings.paths.secrets_file.exists():
            raise Refusal(
                "Noria has not run here. Start it with `noria up`, or set NORIA_URL and NORIA_TOKEN."
            )
        own = as_running(settings).url_of(Service.PORTAL)
        return Api.at(own, token or load_secrets(settings.paths).api_token, local=True)
    if not (token and token.isascii() and token.strip().isprintable()):
        raise Refusal(
            "A remote installation needs a token. Make one on your account page, and set NORIA_TOKEN."
        )
    return Api.at(url, token.strip(), local=False)
