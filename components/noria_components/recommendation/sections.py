"""What a recommender's shelf holds. The portal reads this, so it imports no NumPy."""

from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from noria_components.capabilities.shelves import Section
from noria_core.records import Input, Name

MOST_ITEMS = MOST_FEEDBACK = 200_000
LONGEST_ID = 200


def _spelt(cell: object) -> object:
    """The number 7 is the id "7", as it is in a call."""
    return str(cell).removesuffix(".0") if type(cell) in (int, float) else cell


def _listed(cell: object) -> object:
    return topics_in(cell) if isinstance(cell, str) else cell


def topics_in(cell: str) -> list[str]:
    return [topic for part in cell.split("|") if (topic := part.strip())]


Id = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_ID),
    BeforeValidator(_spelt),
]


class Feedback(Input):
    user: Id = Field(description="A user's id, or a session's.")
    item: Id = Field(description="The item's id. It may be new.")
    liked: bool = Field(True, description="If not, the item is only hidden from this user.")


class Offer(Input):
    item: Id = Field(description="The item's id. It may be new.")
    topics: Annotated[list[Name], BeforeValidator(_listed)] = Field(
        [], max_length=50, description="If any are given, they replace those of the training table."
    )
    available: bool = Field(True, description="If not, the item is in no list.")


FEEDBACK, ITEMS = "feedback", "items"
SECTIONS = (
    Section(FEEDBACK, "Feedback", Feedback, most=MOST_FEEDBACK, unique=("user", "item"), events=True),
    Section(ITEMS, "Items", Offer, most=MOST_ITEMS, unique=("item",)),
)
