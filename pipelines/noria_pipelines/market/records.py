"""What the market shows about a model."""

from noria_core.records import Record


class ListingView(Record):
    model: str
    name: str
    kind: str
    version: int
    versions: tuple[int, ...]
    endpoint: str


class IssuedKey(Record):
    """The only time that the key is seen: Noria stores its hash."""

    id: int
    api_key: str
