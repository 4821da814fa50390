"""MLflow's server behind Noria's accounts. People read their own workspaces, and only Noria writes."""

import re
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from noria_core.accounts.guard import SAFE_METHODS, Guard
from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.collector import collect_rarely
from noria_core.context import Context
from noria_core.errors import Forbidden
from noria_core.names import DEFAULT_WORKSPACE
from noria_core.settings import Service
from noria_pipelines.accounts.workspaces import workspace_names
from noria_pipelines.scenes.lookup import find_scene

_API = r"/(ajax-)?api/[23]\.0/mlflow"
# Each list is what MLflow's pages and its client need for reading. Much else would run code or call out.
_NO_WORKSPACE = re.compile(rf"/|/version|/static-files/.*|{_API}/(server-info|ui-telemetry)")
_WORKSPACES = re.compile(rf"{_API}/workspaces(/(?P<one>[^/]+))?")
_ARTIFACTS = re.compile(rf"{_API}-artifacts/artifacts(/(?P<path>.*))?")
_READS = re.compile(
    rf"(/model-versions)?/get-artifact|{_API}-artifacts/artifacts(/.*)?|{_API}/(artifacts/list|metrics/get-history[a-z-]*"
    r"|(experiments|runs|registered-models|model-versions)/(get[a-z-]*|search|alias)|logged-models/m-[0-9a-f]+)"
)
_SEARCHES = re.compile(
    rf"/graphql|{_API}/((experiments|runs|logged-models)/search(-datasets)?|registered-models/get-latest-versions)"
)


class MlflowGuard(Guard):
    service = Service.MLFLOW

    def is_open(self, path: str) -> bool:
        return path == "/health"

    def admit(self, identity: Identity, token: str, request: Request) -> Response | None:
        path, reads = request.scope["path"], request.method in SAFE_METHODS
        if identity.is_noria or (reads and _NO_WORKSPACE.fullmatch(path)):
            return None
        if reads and (asked := _WORKSPACES.fullmatch(path)):
            return _workspaces(identity, asked["one"])
        if not (_READS if reads else _SEARCHES).fullmatch(path):
            raise Forbidden("Here MLflow is for reading and comparing. Make changes in Noria's portal.")
        workspace = request.headers.get("x-mlflow-workspace", "").strip() or DEFAULT_WORKSPACE
        if Permission.READ not in identity.permissions_in(workspace):
            raise Forbidden("None of your roles opens this workspace.")
        _require_own_artifacts(workspace, request)
        _follow_rename(identity, workspace, request)
        return None


def _workspaces(identity: Identity, one: str | None) -> Response:
    theirs = {
        code: {"name": code, "description": name}
        for code, name in workspace_names(identity).items()
        if Permission.READ in identity.permissions_in(code)
    }
    if one and one not in theirs:
        raise Forbidden("None of your roles opens this workspace.")
    return JSONResponse({"workspace": theirs[one]} if one else {"workspaces": list(theirs.values())})


def _require_own_artifacts(workspace: str, request: Request) -> None:
    """For the default workspace MLflow serves any path, among them `./workspaces/another`."""
    if asked := _ARTIFACTS.fullmatch(request.scope["path"]):
        paths = [asked["path"]] if asked["path"] else request.query_params.getlist("path") or [""]
        if not all(re.match(rf"(workspaces/{workspace}|[0-9]+)/", f"{path}/") for path in paths):
            raise Forbidden("None of your roles opens this workspace.")


def _follow_rename(identity: Identity, workspace: str, request: Request) -> None:
    """`models:/old-code@champion` keeps working."""
    name = request.query_params.get("name", "").strip()
    if name and (scene := find_scene(Context(identity.settings, identity.username, workspace), name)):
        query = [
            (key, scene.code if key == "name" else value) for key, value in request.query_params.multi_items()
        ]
        request.scope["query_string"] = urlencode(query).encode()


def create_app() -> ASGIApp:
    """MLflow's command imports this module too, and should not build the server for that."""
    collect_rarely()
    from mlflow.server.fastapi_app import app

    return MlflowGuard(app)
