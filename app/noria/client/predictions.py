"""A published model's answers for a table or for files, fetched through the portal."""

from typing import TYPE_CHECKING

from tqdm.auto import tqdm

from noria.calls.rows import plain_row
from noria.calls.sending import PATIENCE_S, answers_to, patiently
from noria.client.http import Api, Json

if TYPE_CHECKING:
    from noria_pipelines.market.interfaces import Interface


def ask(api: Api, model: str, interface: "Interface", rows: list[Json], progress: bool) -> list[Json]:
    def send(batch: list[Json]) -> list[Json]:
        body = {"rows": batch, "version": interface.version}
        answer = patiently(PATIENCE_S)(api.call, "POST", "listings", model, "predict", body=body)
        return list(answer["predictions"])

    answers = answers_to(map(plain_row, rows), send, lambda: interface.together)
    return list(tqdm(answers, total=len(rows), unit=" rows", leave=False, delay=1, disable=not progress))
