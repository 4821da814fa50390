"""The client's parts for the market's catalogue and its subscriptions."""

from collections.abc import Sequence

from noria.client.http import Json
from noria.client.resources import Items, Part


class Market(Part):
    """A model of another workspace is named `workspace.code`."""

    def list(
        self,
        q: str | None = None,
        *,
        category: str | None = None,
        subcategory: str | None = None,
        source: str | None = None,
        order: str | None = None,
    ) -> Items:
        return self._api.every(
            "listings", q=q, category=category, subcategory=subcategory, source=source, order=order
        )

    def categories(self, q: str | None = None) -> Items:
        return list(self._api.call("GET", "listing-categories", q=q))

    def get(self, model: str) -> Json:
        return self._json("GET", "listings", model)

    def card(self, model: str, version: int | None = None) -> Json:
        return self._json("GET", "listings", model, "card", version=version)

    def change(
        self,
        model: str,
        *,
        summary: str | None = None,
        notes: str | None = None,
        category: str | None = None,
        subcategory: str | None = None,
    ) -> Json:
        body = {"summary": summary, "notes": notes, "category": category, "subcategory": subcategory}
        return self._json("PATCH", "listings", model, body=body)

    def share(self, model: str, workspaces: Sequence[str] = (), *, public: bool = False) -> Json:
        """With exactly these workspaces, or with all. With neither, it is private."""
        named = [workspaces] if isinstance(workspaces, str) else list(workspaces)
        visibility = "public" if public else "shared" if named else "private"
        return self._json(
            "PUT", "listings", model, "sharing", body={"visibility": visibility, "workspaces": named}
        )

    def set_terms(
        self,
        model: str,
        *,
        approval: bool = False,
        per_minute: int | None = None,
        quota: int | None = None,
        period: str = "month",
    ) -> Json:
        """These replace all the earlier ones. None is no limit."""
        limits = {"per_minute": per_minute, "quota": quota, "period": period}
        return self._json("PUT", "listings", model, "terms", body={"approval": approval, "limits": limits})


class Subscriptions(Part):
    def list(self, model: str | None = None, *, received: bool = False, state: str | None = None) -> Items:
        """Your own or, with `received`, everyone's to this workspace's models."""
        return self._api.every("subscriptions", model=model, received=received, state=state)

    def get(self, subscription: int) -> Json:
        return self._json("GET", "subscriptions", subscription)

    def subscribe(self, model: str, version: int | None = None, *, message: str = "") -> Json:
        return self._json(
            "PUT", "listings", model, "subscription", body={"version": version, "message": message}
        )

    def cancel(self, subscription: int) -> Json:
        return self._json("POST", "subscriptions", subscription, "cancel")

    def approve(self, subscription: int, message: str = "") -> Json:
        return self._json("POST", "subscriptions", subscription, "approve", body={"message": message})

    def reject(self, subscription: int, message: str = "") -> Json:
        return self._json("POST", "subscriptions", subscription, "reject", body={"message": message})

    def end(self, subscription: int, message: str = "") -> Json:
        return self._json("POST", "subscriptions", subscription, "end", body={"message": message})

    def set_limits(
        self,
        subscription: int,
        *,
        per_minute: int | None = None,
        quota: int | None = None,
        period: str = "month",
    ) -> Json:
        """These replace all of the listing's. None is no limit."""
        limits = {"per_minute": per_minute, "quota": quota, "period": period}
        return self._json("PUT", "subscriptions", subscription, "limits", body=limits)

    def reset_limits(self, subscription: int) -> Json:
        return self._json("DELETE", "subscriptions", subscription, "limits")
