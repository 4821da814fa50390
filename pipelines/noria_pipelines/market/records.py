"""What the market is asked for, and what it shows about a model."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from noria_core.gateway.plans import Limits
from noria_core.paging import Search
from noria_core.records import Id, Input, Record
from noria_core.states import ListingState, ListingType, Move, SubscriptionState, Visibility
from noria_pipelines.market.categories import Category
from noria_pipelines.scenes.records import SceneSearch

Summary = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
Notes = Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000)]
Message = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]


class Publication(Input):
    version: Id | None = Field(None, description="By default, the champion.")
    type: ListingType | None = Field(None, description="By default as before, or else `api`.")


class ListingSearch(SceneSearch):
    category: Category | None = None
    subcategory: str | None = Field(None, max_length=100)
    source: Literal["own", "others"] | None = Field(None, description="This workspace's, or other ones'.")
    order: Literal["newest", "calls", "rating"] = "newest"


class CategoryCount(Record):
    category: Category
    listings: int
    subcategories: dict[str, int]


class ListingChange(Input):
    """What is not given stays as it is."""

    summary: Summary | None = Field(None, description="If it is empty, the scene's description is shown.")
    notes: Notes | None = Field(None, description="Plain text, for the model card.")
    category: Category | None = Field(None, description="By default, that of the sub-category.")
    subcategory: str | None = Field(None, max_length=100)


class Audience(Input):
    visibility: Visibility
    workspaces: tuple[str, ...] = Field((), max_length=1000, description="Their codes, if it is `shared`.")

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.workspaces and self.visibility is not Visibility.SHARED:
            raise ValueError("only a shared listing names workspaces")
        return self


class Terms(Input):
    approval: bool = Field(False, description="Whether a new subscription waits for the owner.")
    limits: Limits = Field(Limits(), description="For each subscription that has none of its own.")


class Verification(Record):
    """The outcome of one real call, with the model's own example."""

    passed: bool
    version: int
    at: datetime
    milliseconds: float
    request: dict[str, Any] | None = None
    answer: dict[str, Any] | None = None
    problem: str | None = None


class ListingView(Record):
    model: str = Field(description="The name at the gateway.")
    code: str = Field(description="The name in this workspace: `workspace.code` for another one's.")
    workspace: str = Field(description="The one that owns it.")
    own: bool
    name: str
    kind: str
    summary: str
    notes: str
    category: Category
    subcategory: str
    visibility: Visibility
    shared_with: tuple[str, ...] = Field(description="Empty but in its own workspace.")
    terms: Terms
    state: ListingState
    type: ListingType
    version: int = Field(description="The one that answers, or that last did.")
    versions: tuple[int, ...]
    previous_version: int | None = Field(description="The one that rolling back leads to.")
    endpoint: str = Field(description="Where to call it or, for the type `sdk`, to download it.")
    published_at: datetime
    week_calls: int = Field(description="In the last seven days.")
    rating: float | None = Field(description="The mean of both scores, from 1 to 5.")
    ratings: int
    verification: Verification | None
    moves: tuple[Move, ...] = Field(description="What you may do with it now.")


class NewSubscription(Input):
    version: Id | None = Field(None, description="The only one to be called. By default, all.")
    message: Message = Field("", description="For the owner.")


class Decision(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    END = "end"


class Reply(Input):
    message: Message = Field("", description="For the subscriber.")


class SubscriptionSearch(Search):
    received: bool = Field(False, description="Everyone's to this workspace's models, in place of your own.")
    model: str | None = Field(None, max_length=200)
    state: SubscriptionState | None = None


class SubscriptionView(Record):
    id: int
    model: str = Field(description="The listing's name in this workspace.")
    name: str
    username: str
    workspace: str = Field(description="The one from which they asked.")
    state: SubscriptionState
    version: int | None = Field(description="The only one that it opens.")
    barred: bool = Field(description="The owner rejected or ended it, and has not approved it since.")
    message: str = Field(description="The subscriber's.")
    reply: str = Field(description="The owner's.")
    limits: Limits
    own_limits: bool = Field(description="If not, they follow the listing's.")
    used: int = Field(description="Answered calls in the present period of `limits`, a few seconds late.")
    keys: int
    decisions: tuple[Decision, ...] = Field(description="What you may decide about it now.")
    changed_at: datetime


class NewKey(Input):
    name: Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)] = ""
    version: Id | None = Field(None, description="The only one that it opens. By default, as subscribed.")


class KeyView(Record):
    id: int
    name: str
    hint: str = Field(description="The key's last characters.")
    version: int | None = Field(description="The only one that it opens. Null follows its subscription.")
    active: bool = Field(description="Whether its subscription, and its maker's rights, let it work.")
    subscription_id: int
    created_by: str
    created_at: datetime


class IssuedKey(Record):
    """The only time that the key is seen: Noria stores its hash."""

    id: int
    api_key: str
