"""The client's parts for statistics."""

from noria.client.resources import Part


class Ratings(Part):
    pass


class Statistics(Part):
    pass
