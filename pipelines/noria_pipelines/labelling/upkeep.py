"""Changing Label Studio's projects when their dataset changes. The SDK is slow to import, and not needed."""

from collections.abc import Sequence

import httpx

from noria_components.tables.masking import MASK
from noria_core.context import Context
from noria_core.database.tables import Round
from noria_core.errors import NoriaError
from noria_core.secrets import load_secrets
from noria_core.settings import Service


def mask_columns(context: Context, rounds: Sequence[Round], columns: Sequence[str]) -> None:
    for row in rounds:
        if row.project_id:
            _call(context, "POST", f"/noria/projects/{row.project_id}/cells", dict.fromkeys(columns, MASK))


def delete_projects(context: Context, rounds: Sequence[Round]) -> None:
    for row in rounds:
        if row.project_id:
            _call(context, "DELETE", f"/api/projects/{row.project_id}/")


def _call(context: Context, method: str, path: str, body: object = None) -> None:
    url = context.settings.url_of(Service.LABEL_STUDIO) + path
    headers = {"Authorization": f"Token {load_secrets(context.settings.paths).label_studio_token}"}
    try:
        answer = httpx.request(method, url, json=body, headers=headers, timeout=300, trust_env=False)
        if answer.status_code != httpx.codes.NOT_FOUND:
            answer.raise_for_status()
    except httpx.HTTPError as error:
        raise NoriaError(f"Label Studio does not answer ({error}). See `noria logs label-studio`.") from error
