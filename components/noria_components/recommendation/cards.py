"""The card that offers this kind among the capabilities."""

from noria_components.capabilities.records import Template
from noria_components.tables.schema import RECOMMENDATION

LISTS = Template(
    name="recommendation",
    title="Recommendation",
    summary="Gives personal, related, topical and top lists that follow live feedback, once it is trained.",
    group="recommendation",
    kind=RECOMMENDATION,
    advice=(
        "Bring a table with a row for each purchase, view or rating: the user, the item and, if you have "
        "them, the time, the rating and the item's topics. It needs 100 rows, and gains from many more."
    ),
)
