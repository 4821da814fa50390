"""The client's parts for market."""

from noria.client.resources import Part


class Market(Part):
    pass


class Subscriptions(Part):
    pass
