"""What an assignment is asked for."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from noria_components.labels.election.records import Rule
from noria_components.labels.rules import VotingRule
from noria_components.labels.tools import Tool
from noria_core.errors import Refusal
from noria_core.records import Description, Input, Name
from noria_pipelines.accounts.records import Username

MAX_ITEMS = 200_000
MAX_COPIES = 50
# An election holds all the votes of its assignment in memory.
MAX_VOTES = 1_000_000


def _in_utc(moment: datetime) -> datetime:
    if not 2000 <= moment.year < 3000:
        raise ValueError("give a time in this millennium")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Moment = Annotated[datetime, AfterValidator(_in_utc), Field(description="Without a zone, in UTC.")]
People = Annotated[
    tuple[Username, ...], AfterValidator(lambda names: tuple(dict.fromkeys(names))), Field(max_length=500)
]
Share = Annotated[float, Field(ge=0, le=1)]
Instructions = Annotated[str, Field(max_length=20_000)]


class Scope(StrEnum):
    UNLABELLED = "unlabelled"
    ALL = "all"
    SUSPECT = "suspect"


class Review(Input):
    reviewers: People = Field(min_length=1)
    sampling_rate: Share = Field(0.2, description="Of each annotator's batch. At 0, only what is undecided.")
    pass_rate: Share = 0.9


class Picking(Input):
    """Between rounds, a quick model picks the items that it learns most from, and pre-labels them."""

    batch: int = Field(100, ge=1, le=MAX_ITEMS, description="Items in a round.")
    budget: int | None = Field(None, ge=1, description="Stop when people have been given this many items.")
    target_accuracy: Share | None = Field(
        None,
        description="Stop at this accuracy on the test items. For boxes it is mAP at an overlap of 0.5, "
        "and for text in images 1 less the character error rate.",
    )
    accept_above: float | None = Field(None, ge=0.5, le=1, description="Accept classes this confident.")
    seconds: float = Field(120, ge=1, le=86_400, description="For training a model of boxes or text.")


class AssignmentChange(Input):
    """What can change while it runs. Instructions reach open rounds; people and reviews, the next round."""

    name: Name | None = None
    instructions: Instructions | None = None
    annotators: People | None = None
    reviews: tuple[Review, ...] | None = Field(None, max_length=5)
    ends_at: Moment | None = None
    remind_at: Moment | None = None


class Plan(Input):
    name: Name
    tool: Tool | None = Field(None, description="By default, classes or a number for what the dataset holds.")
    config: str | None = Field(None, max_length=200_000, description="Or a Label Studio configuration.")
    column: str | None = Field(None, description="The text that a text tool shows.")
    instructions: Instructions = ""
    language: Literal["en", "zh-Hans"] = Field(
        "en", description="Of the words that Noria adds to the screen."
    )
    scope: Scope = Field(Scope.UNLABELLED, description="`suspect` takes the labels that a model doubts.")
    annotators: People = Field((), description="With none, any member who may label takes items.")
    copies: int = Field(1, ge=0, le=MAX_COPIES, description="People on each item. 0 leaves it to rules.")
    max_copies: int | None = Field(None, ge=1, le=MAX_COPIES, description="The limit for an undecided item.")
    rule: Rule = Rule.DAWID_SKENE
    known_share: float = Field(0, ge=0, le=0.5, description="Known-answer items to add to each person's.")
    reviews: tuple[Review, ...] = Field((), max_length=5, description="The levels of review, in order.")
    picking: Picking | None = None
    prelabel: bool = Field(True, description="Start from the model's guess, or the label that is there.")
    rules: tuple[VotingRule, ...] = Field((), max_length=200)
    starts_at: Moment | None = None
    ends_at: Moment | None = None
    remind_at: Moment | None = Field(None, description="The first reminder. Another follows each day.")

    @property
    def most_copies(self) -> int:
        return max(1, self.copies, self.max_copies or 0)

    def next_level(self, first: int) -> int | None:
        """The first level from this one on that samples anything."""
        levels = enumerate(self.reviews)
        return next((level for level, review in levels if level >= first and review.sampling_rate), None)

    def require_coherent(self) -> None:
        if self.tool and self.config:
            raise Refusal("Give a tool or a configuration, and not both.")
        if self.annotators and self.copies > len(self.annotators):
            raise Refusal(f"{self.copies} copies of each item need as many annotators.")
        if self.max_copies and self.max_copies < self.copies:
            raise Refusal("The limit on copies is below the number of copies.")
        if not (self.copies or self.rules):
            raise Refusal("With no copies for people, there must be rules to vote.")
        if self.ends_at and self.starts_at and self.ends_at <= self.starts_at:
            raise Refusal("The end must come after the start.")
        if self.picking and self.picking.accept_above and self.next_level(0) is None:
            raise Refusal("Machine labels are sampled for review, so name reviewers and a sampling rate.")
        if self.picking and self.scope is not Scope.UNLABELLED:
            raise Refusal("A model picks only among the items that have no label.")
        involved = set(self.annotators)
        for level in self.reviews:
            if len(level.reviewers) == 1 and level.reviewers[0] in involved:
                raise Refusal("Nobody reviews their own work. Name another reviewer.")
            involved.update(level.reviewers)


class NewAssignment(Plan):
    project: str
    dataset: str = Field(description="One that another workspace shares is copied into this one.")
    category: str | None = Field(None, description="From the catalogue. By default, the dataset's classes.")
    labels: tuple[Name, ...] = Field((), max_length=1000, description="Or labels to offer beside those.")
    start: bool = True


class NewProject(Input):
    name: Name
    business: Annotated[str, Field(max_length=100)] = Field("", description="Its business category.")
    description: Description = ""


class ItemChoice(Input):
    """With neither, the items that the dataset has gained, and those that ended without a label."""

    items: tuple[str, ...] = Field((), max_length=MAX_ITEMS, description="Ids. One that is done is reopened.")
    label: str | None = Field(None, description="Or every item that has this label.")


class Reassignment(Input):
    person: Username = Field(description="Whose unanswered items move.")
    to: People = Field((), description="By default, the round's other people.")
    count: int | None = Field(None, ge=1, description="By default, all.")
