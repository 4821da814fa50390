"""Lines that call a published model, ready to paste."""

import json
import shlex
from pprint import pformat
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from noria_pipelines.market.records import ListingView


def curl_line(endpoint: str, api_key: str, body: dict[str, Any]) -> str:
    headers = ["-H", f"Authorization: Bearer {api_key}", "-H", "Content-Type: application/json"]
    return shlex.join(["curl", "-s", endpoint, *headers, "-d", json.dumps(body, ensure_ascii=False)])


def python_lines(listing: "ListingView", body: dict[str, Any]) -> str:
    rows = f"rows = {pformat(body['rows'], width=90, sort_dicts=False)}"
    if listing.type == "sdk":
        folder = f"{listing.code}-v{listing.version}"
        lines = ["import mlflow", "import pandas", "", rows, f"model = mlflow.pyfunc.load_model({folder!r})"]
        return "\n".join([*lines, "print(model.predict(pandas.DataFrame(rows)))"])
    call = f'answer = httpx.post({listing.endpoint!r}, json={{"rows": rows}}, headers=headers)'
    lines = ["import httpx", "", rows, 'headers = {"Authorization": "Bearer YOUR_KEY"}', call]
    return "\n".join([*lines, 'print(answer.raise_for_status().json()["predictions"])'])
