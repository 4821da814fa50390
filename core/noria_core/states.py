"""The states of a training and of a listing, and the moves that each allows."""

from enum import StrEnum


class TrainingState(StrEnum):
    PENDING = "pending"
    TRAINING = "training"
    TRAINED = "trained"
    FAILED = "failed"


class ListingState(StrEnum):
    UNPUBLISHED = "unpublished"
    PUBLISHED = "published"


class ListingType(StrEnum):
    API = "api"
    SDK = "sdk"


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
