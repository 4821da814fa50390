"""Which moves an actor is offered, and the refusal of one that the state does not allow."""

from collections.abc import Collection

from noria_core.accounts.permissions import Permission
from noria_core.context import Context
from noria_core.errors import Conflict
from noria_core.states import MOVES, ListingState, Move, TrainingState

_NEEDS = {
    Move.START: Permission.TRAIN,
    Move.STOP: Permission.TRAIN,
    Move.TRAIN_AGAIN: Permission.TRAIN,
    Move.DELETE: Permission.DELETE,
    Move.PUBLISH: Permission.PUBLISH,
    Move.VERIFY: Permission.CALL,
    Move.CLOSE: Permission.PUBLISH,
    Move.ROLL_BACK: Permission.PUBLISH,
}


def offered(
    context: Context, state: TrainingState | ListingState, but: Collection[Move] = ()
) -> tuple[Move, ...]:
    return tuple(move for move in MOVES[state] if move not in but and context.may(_NEEDS[move]))


def require_move(state: TrainingState | ListingState, move: Move) -> None:
    if move not in MOVES[state]:
        raise Conflict(
            f'"{move}" is not possible in the state "{state}", which allows: {", ".join(MOVES[state])}.'
        )
