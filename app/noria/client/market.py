"""The client's parts for the market's catalogue and its subscriptions."""

from collections.abc import Sequence

from noria.client.http import Json
from noria.client.part import Items, Part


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

    def card(self, model: str, version: int | str | None = None) -> Json:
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

    def change_terms(self, model: str, *, approval: bool | None = None, **limits: int | str | None) -> Json:
        """`limits` are `per_minute`, `quota` and `period`. None lifts one, and what is left out stays."""
        body = {"limits": limits, **({} if approval is None else {"approval": approval})}
        return self._json("PATCH", "listings", model, "terms", body=body)


class Subscriptions(Part):
    def list(self, model: str | None = None, *, received: bool = False, state: str | None = None) -> Items:
        """Your own or, with `received`, everyone's to this workspace's models."""
        return self._api.every("subscriptions", model=model, received=received, state=state)

    def get(self, subscription: int) -> Json:
        return self._json("GET", "subscriptions", subscription)

    def add(self, model: str, version: int | None = None, *, message: str = "") -> Json:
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

    def change_limits(self, subscription: int, **limits: int | str | None) -> Json:
        """Give it limits of its own, named as for `market.change_terms`."""
        # `_json` would leave out the nulls that lift a limit.
        with self._api.stream("PATCH", "subscriptions", subscription, "limits", json=limits) as answer:
            answer.read()
        return dict(answer.json())

    def reset_limits(self, subscription: int) -> Json:
        return self._json("DELETE", "subscriptions", subscription, "limits")
