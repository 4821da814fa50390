"""The client's parts for batches."""

from noria.client.resources import Part


class Batches(Part):
    pass
