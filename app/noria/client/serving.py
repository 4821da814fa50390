"""The client's parts for serving."""

from noria.client.resources import Part


class Serving(Part):
    pass
