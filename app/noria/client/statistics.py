"""The client's parts for ratings and statistics."""

from noria.client.http import Json
from noria.client.part import Items, Part


class Ratings(Part):
    def list(self, model: str) -> Items:
        return self._api.every("listings", model, "ratings")

    def summary(self, model: str) -> Json:
        return self._json("GET", "listings", model, "ratings", "summary")

    def mine(self, model: str) -> Json:
        return self._json("GET", "listings", model, "ratings", "mine")

    def give(self, model: str, *, function: int, accuracy: int, comment: str | None = None) -> Json:
        """It replaces your earlier one. Without a comment, the earlier comment stays."""
        body = {"function": function, "accuracy": accuracy, "comment": comment}
        return self._json("PUT", "listings", model, "ratings", "mine", body=body)

    def remove(self, model: str, rating: int | None = None) -> None:
        """Your own or, for a platform admin, the one with this id."""
        self._json("DELETE", "listings", model, "ratings", "mine" if rating is None else rating)


class Statistics(Part):
    def market(self, days: int = 30) -> Json:
        return self._json("GET", "statistics", days=days)

    def model(self, model: str, days: int = 30) -> Json:
        return self._json("GET", "listings", model, "statistics", days=days)

    def ranking(self, days: int = 30, *, order: str = "calls", q: str | None = None) -> Items:
        return self._api.every("statistics", "models", days=days, order=order, q=q)

    def subscribers(self, model: str, days: int = 30) -> Items:
        return self._api.every("listings", model, "statistics", "subscribers", days=days)
