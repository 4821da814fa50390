"""Airflow's auth manager: Noria's accounts, each with the DAGs of its own workspaces."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from airflow.api_fastapi.auth.managers.base_auth_manager import BaseAuthManager
from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from airflow.api_fastapi.auth.managers.models.resource_details import AccessView, DagAccessEntity, DagDetails
from airflow.api_fastapi.common.types import MenuItem
from jwt import InvalidTokenError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from noria_core.accounts.guard import Guard
from noria_core.accounts.identity import Identity, identify_in_tool
from noria_core.accounts.permissions import Permission
from noria_core.errors import Unauthenticated
from noria_core.names import unqualified
from noria_core.settings import Service, Settings, load_settings
from noria_plugins.airflow.one_writer import OneWriter

if TYPE_CHECKING:
    from airflow.api_fastapi.auth.managers.base_auth_manager import ResourceMethod

# Writing an XCom would choose the command of a job, and the audit log holds every workspace's entries.
_CHANGEABLE = (DagAccessEntity.RUN, DagAccessEntity.TASK_INSTANCE)
_DOCUMENTS = ("openapi.json", "docs", "redoc")
_MENU = (MenuItem.DAGS,)
_LIST_PLUGINS = ("GET", "/api/v2/plugins")


@dataclass
class NoriaUser(BaseUser):
    identity: Identity

    def get_id(self) -> str:
        return self.identity.username

    def get_name(self) -> str:
        return self.identity.username


class AirflowGuard(Guard):
    """Airflow serves its pages to anyone, and reads no cookie but its own."""

    service = Service.AIRFLOW

    def is_open(self, path: str) -> bool:
        # Tasks call the execution API with tokens that Airflow gave them, and it checks those itself.
        return path == "/api/v2/monitor/health" or (
            path.startswith("/execution/") and not path.endswith(_DOCUMENTS)
        )

    def admit(self, identity: Identity, token: str, request: Request) -> Response | None:
        if (request.method, self._path(request.scope)) == _LIST_PLUGINS and not identity.platform_admin:
            return _own_plugin()
        headers = MutableHeaders(scope=request.scope)
        headers["authorization"] = f"Bearer {token}"
        del headers["cookie"]
        return None


def _own_plugin() -> Response:
    """The menu needs this list. Airflow's permission for it also opens other plugins, and their errors."""
    from airflow.api_fastapi.core_api.datamodels.plugins import PluginResponse
    from airflow.plugins_manager import get_plugin_info

    (ours,) = (PluginResponse.model_validate(one) for one in get_plugin_info() if one["name"] == "noria")
    return JSONResponse({"plugins": [ours.model_dump(mode="json")], "total_entries": 1})


class NoriaAuthManager(BaseAuthManager[NoriaUser]):
    @cached_property
    def _settings(self) -> Settings:
        return load_settings()

    def get_fastapi_middlewares(self) -> list[tuple[Any, dict[str, Any]]]:
        """The last is the outermost."""
        return [(OneWriter, {}), (AirflowGuard, {})]

    async def get_user_from_token(self, token: str) -> NoriaUser:
        """Asked on every request, so a changed role or a revoked token counts at once."""
        try:
            return NoriaUser(await run_in_threadpool(identify_in_tool, self._settings, token))
        except Unauthenticated as error:
            raise InvalidTokenError(str(error)) from error

    def serialize_user(self, user: NoriaUser) -> dict[str, Any]:
        return {"sub": user.get_id()}

    def deserialize_user(self, token: dict[str, Any]) -> NoriaUser:
        raise ValueError("Airflow's own tokens open nothing here. Use one of Noria's.")

    def revoke_token(self, token: str) -> None:
        """The portal's sign-out page ends the session."""

    def get_url_login(self, **kwargs: Any) -> str:
        return f"{self._settings.link_to(Service.PORTAL)}/sign-in"

    def get_url_logout(self) -> str:
        return f"{self._settings.link_to(Service.PORTAL)}/sign-out"

    def is_authorized_dag(
        self,
        *,
        method: "ResourceMethod",
        user: NoriaUser,
        access_entity: DagAccessEntity | None = None,
        details: DagDetails | None = None,
    ) -> bool:
        if user.identity.platform_admin:
            return True
        reads = method == "GET" and access_entity is not DagAccessEntity.AUDIT_LOG
        if details is None or details.id is None:
            # A list, which Airflow then filters by asking about each DAG.
            return reads
        permissions = user.identity.permissions_in(unqualified(details.id)[0])
        steers = method in ("POST", "PUT") and access_entity in _CHANGEABLE
        return (reads and Permission.READ in permissions) or (steers and Permission.TRAIN in permissions)

    def is_authorized_view(self, *, access_view: AccessView, user: NoriaUser) -> bool:
        return user.identity.platform_admin or access_view is AccessView.WEBSITE

    def filter_authorized_menu_items(self, menu_items: list[MenuItem], *, user: NoriaUser) -> list[MenuItem]:
        return [item for item in menu_items if user.identity.platform_admin or item in _MENU]

    def _is_platform_admin(self, *, user: NoriaUser, **what: Any) -> bool:
        return user.identity.platform_admin

    # These belong to no workspace.
    is_authorized_configuration = is_authorized_connection = is_authorized_pool = _is_platform_admin
    is_authorized_asset = is_authorized_asset_alias = _is_platform_admin
    is_authorized_variable = is_authorized_custom_view = _is_platform_admin
