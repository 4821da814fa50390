"""The states of trainings, listings and labelling, and the moves that the first two allow."""

from enum import StrEnum


class TrainingState(StrEnum):
    PENDING = "pending"
    TRAINING = "training"
    TRAINED = "trained"
    FAILED = "failed"


class Made(StrEnum):
    """How a model version came about."""

    TRAINED = "trained"
    IMPORTED = "imported"
    OPTIMISED = "optimised"
    INSTALLED = "installed"  # A capability.


class ListingState(StrEnum):
    UNPUBLISHED = "unpublished"
    PUBLISHED = "published"


class ListingType(StrEnum):
    API = "api"
    SDK = "sdk"


class Visibility(StrEnum):
    PRIVATE = "private"  # Its own workspace.
    SHARED = "shared"  # Also the workspaces that it names.
    PUBLIC = "public"  # Every workspace.


class SubscriptionState(StrEnum):
    PENDING = "pending"
    ACTIVE = "active"
    REJECTED = "rejected"
    ENDED = "ended"  # By the owner.
    CANCELLED = "cancelled"  # By the subscriber, or because its version was deleted.


class AssignmentState(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    FINISHED = "finished"


class ItemState(StrEnum):
    POOL = "pool"  # A model may pick it.
    DUE = "due"  # It goes into the next round of votes.
    VOTING = "voting"
    UNDECIDED = "undecided"  # A reviewer must decide it.
    REVIEW = "review"  # It has a label, in a batch that has yet to pass.
    DONE = "done"
    MISSING = "missing"
    KNOWN = "known"  # Its answer is known, and tests the annotators.


class Gap(StrEnum):
    NO_VOTE = "no-vote"
    TIE = "tie"
    QUESTION = "question"
    REJECTED = "rejected"
    NO_REVIEWER = "no-reviewer"
    GONE = "gone"


class HandoutState(StrEnum):
    OPEN = "open"
    ANSWERED = "answered"
    SKIPPED = "skipped"
    FLAGGED = "flagged"
    LAPSED = "lapsed"


class Origin(StrEnum):
    FILE = "file"
    TRUTH = "truth"  # A caller sent it for a logged prediction.
    VOTES = "votes"
    REVIEW = "review"
    RULES = "rules"
    MODEL = "model"


class Move(StrEnum):
    START = "start"
    STOP = "stop"
    TRAIN_AGAIN = "train-again"
    DELETE = "delete"
    PUBLISH = "publish"
    VERIFY = "verify"
    CLOSE = "close"
    ROLL_BACK = "roll-back"


MOVES: dict[TrainingState | ListingState, tuple[Move, ...]] = {
    TrainingState.PENDING: (Move.START, Move.DELETE),
    TrainingState.TRAINING: (Move.STOP,),
    TrainingState.TRAINED: (Move.PUBLISH, Move.TRAIN_AGAIN, Move.DELETE),
    TrainingState.FAILED: (Move.START, Move.TRAIN_AGAIN, Move.DELETE),
    ListingState.UNPUBLISHED: (Move.PUBLISH,),
    ListingState.PUBLISHED: (Move.VERIFY, Move.ROLL_BACK, Move.CLOSE),
}
