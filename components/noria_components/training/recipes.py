"""What a training records so that it can be done again, and how that went. This module imports no NumPy."""

from pydantic import Field

from noria_components.training.records import Params, Scores
from noria_core.records import Record

RECIPE_FILE, REBUILT_FILE = "recipe.json", "rebuilt.json"
# Among a job's inputs, the model and the records of the training to do again.
ORIGINAL_FOLDER = "original"


class Course(Record):
    """All that the clock and the other trials decided about one fit.

    An algorithm asks its alarm at fixed points, so the number of the call that rang says where it stopped.
    """

    threads: int = 1
    sample: int | None = None
    to_beat: float | None = None
    rang_at: int | None = None
    refitted: bool = False
    refit_rang_at: int | None = None


class Ingredient(Record):
    """A member of a blend."""

    trial: int
    algorithm: str
    weight: float
    params: Params
    rounds: int
    course: Course


class Recipe(Record):
    members: tuple[Ingredient, ...]
    regions: dict[int, tuple[Ingredient, ...]] = Field({}, description="By rank in size, from 0.")


class Agreement(Record):
    """Between the answers that two models gave while they were scored on the same test rows."""

    answers: int
    identical: int = Field(description="Equal in every field, to the bit.")
    same_label: int | None = Field(description="Or the same text. Null for answers that have neither.")
    mean_difference: float | None = Field(
        description="In a value, a score or the probability that moved most."
    )
    largest_difference: float | None


class Rebuilt(Record):
    replayed: bool = Field(description="Whether the recorded members were fitted again, with no search.")
    same_items: bool = Field(description="Whether it learned from the very items that the original did.")
    original: Scores
    rebuilt: Scores
    agreement: Agreement | None = Field(description="Null for forecasts, which are compared by their scores.")
    code_changes: dict[str, tuple[str | None, str | None]] = Field(description="By name: then, and now.")
