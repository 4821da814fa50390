"""Every sentence that a decision says. They are translated, so they hold no names and no numbers."""

from enum import StrEnum


class Wait(StrEnum):
    """Why a claim waits."""

    GPUS = "too few GPUs are free"
    CORES = "too few cores are free"
    MEMORY = "too little memory is free"
    DISK = "too little disk is free"
    GANG = "there is no room yet for all its shards at once"
    NO_NODE = "no node that can take work now has what it asks for"
    FOREIGN = "programs outside Noria hold the GPU memory that it needs"
    LIMIT = "it would take its workspace past its limit"
    BEHIND = "what is free is kept for a job ahead of it"
    STOPPING = "it starts when other jobs have stopped"
    SPARE = "it runs only on what no other job wants"


class Stop(StrEnum):
    """Why a claim is preempted."""

    SPARE = "another job wants the idle slot that it used"
    PRIORITY = "a job of higher priority needs the room"
    RECLAIM = "the room was borrowed, and a workspace needs its quota back"
    OVERDUE = "a job that has waited too long needs the room"
    FAIRNESS = "its workspace has more than its fair share"
    TURN = "it is another job's turn"
    MOVE = "it moves, to make room for a larger job"
    SHRINK = "it restarts with fewer shards, to make room"
    GROW = "it restarts with more shards, on idle slots"
