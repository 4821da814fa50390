"""A published model's answers for a table or for images, fetched through the portal."""

from tqdm.auto import tqdm

from noria.calls.rows import plain_row
from noria.calls.sending import PATIENCE_S, answers_to, patiently
from noria.client.http import Api, Json


def ask(api: Api, model: str, version: int, rows: list[Json], progress: bool) -> list[Json]:
    def send(batch: list[Json]) -> list[Json]:
        body = {"rows": batch, "version": version}
        answer = patiently(PATIENCE_S)(api.call, "POST", "listings", model, "predict", body=body)
        return list(answer["predictions"])

    answers = answers_to(map(plain_row, rows), send)
    return list(tqdm(answers, total=len(rows), unit=" rows", leave=False, delay=1, disable=not progress))
