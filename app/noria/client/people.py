"""The client's parts for workspaces, members and accounts."""

from pathlib import Path

from noria.client.http import Json
from noria.client.part import Items, Part


class Workspaces(Part):
    def list(self) -> Items:
        return self._api.every("workspaces")

    def create(self, code: str, name: str | None = None) -> Json:
        return self._json("POST", "workspaces", body={"code": code, "name": name})

    def rename(self, code: str, name: str) -> None:
        self._json("PATCH", "workspaces", code, body={"name": name})


class Members(Part):
    def list(self, q: str | None = None) -> Items:
        return self._api.every("members", q=q)

    def add(
        self,
        username: str,
        role: str,
        *,
        name: str | None = None,
        email: str | None = None,
        service: bool = False,
    ) -> Json:
        body = {"username": username, "role": role, "name": name, "email": email, "service": service}
        return self._json("POST", "members", body=body)

    def add_all(self, table: Path | str, *, encoding: str | None = None) -> Items:
        return list(
            self._api.call(
                "POST", "member-imports", body={"upload": self._upload(table), "encoding": encoding}
            )
        )

    def set_role(self, username: str, role: str) -> None:
        self._json("PUT", "members", username, body={"role": role})

    def remove(self, username: str) -> None:
        self._json("DELETE", "members", username)

    def invite(self, name: str, role: str) -> Json:
        return self._json("POST", "invitations", body={"name": name, "role": role})

    def invitations(self) -> Items:
        return self._api.every("invitations")

    def revoke_invitation(self, invitation: int) -> None:
        self._json("DELETE", "invitations", invitation)


class Accounts(Part):
    """The user name `me` is the caller's."""

    def list(self, q: str | None = None) -> Items:
        return self._api.every("accounts", q=q)

    def get(self, username: str = "me") -> Json:
        return self._json("GET", "accounts", username)

    def change(
        self,
        username: str,
        *,
        name: str | None = None,
        active: bool | None = None,
        platform_admin: bool | None = None,
    ) -> Json:
        return self._json(
            "PATCH",
            "accounts",
            username,
            body={"name": name, "active": active, "platform_admin": platform_admin},
        )

    def reset_link(self, username: str) -> Json:
        return self._json("POST", "accounts", username, "reset-link")

    def tokens(self, username: str = "me") -> Items:
        return self._api.every("accounts", username, "tokens")

    def new_token(self, name: str, username: str = "me", *, days: int | None = None) -> Json:
        return self._json("POST", "accounts", username, "tokens", body={"name": name, "days": days})

    def revoke_token(self, token: int, username: str = "me") -> None:
        self._json("DELETE", "accounts", username, "tokens", token)
