"""The options that say what to learn and how, which every command that checks or trains takes alike."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from noria.cli import options
from noria.cli.flags import Command, expanding, flag, option

Asked = dict[str, Any]

_ROWS, _KIND = "Test rows and series", "Options of the kind"


Test = Annotated[
    Path | None,
    typer.Option("--test", metavar="FILE", help="Your own test rows or files.", rich_help_panel=_ROWS),
]
Features = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A feature set to join as of each row's time. Repeatable."),
]
NoPublish = Annotated[
    bool, typer.Option("--no-publish", help="Register and judge the version, but keep it off the market.")
]
Rollout = Annotated[
    bool, typer.Option("--rollout", help="Publish in stages, and roll back on errors or worse accuracy.")
]
Label = Annotated[bool, flag("--label", None, "Have people vote on the rows without a target.", "Labelling")]
Votes = Annotated[int, flag("--votes", "N", "How many people vote on each row.", "Labelling")]
GOAL = {
    "target": options.Target,
    "kind": options.Kind,
    "drop": options.Drop,
    "time": option(str, "--time", "COL", "Orders the rows. The latest are the test rows.", _ROWS),
    "group": option(str, "--group", "COL", "Rows that agree here stay on one side of each split.", _ROWS),
    "series": option(str, "--series", "COL", "Tells one series from another.", _ROWS),
}
OPTIONS = {
    "metric": option(str, "--metric", "NAME", "What the search improves and the gate compares.", _KIND),
    "algorithms": option(list[str], "--algorithm", "NAME", "Search only this one. Repeatable.", _KIND),
    "latency_ms": option(float, "--latency-ms", "MS", "The most CPU time for one row.", _KIND),
    "region": option(str, "--region", "COL", "Try a model for each of this column's values.", _KIND),
    "positive": option(str, "--positive", "CLASS", "The class that matters.", _KIND),
    "top": option(float, "--top", "K", "For lift and precision: a count, or a share below 1.", _KIND),
    "class_weights": option(list[str], "--class-weight", "CLASS=W", "Repeatable. Or balanced.", _KIND),
    "threshold": option(float, "--threshold", "P", "Answer the positive class from this chance.", _KIND),
    "coverage": option(float, "--coverage", "SHARE", "Of the intervals. By default, 0.8.", _KIND),
    "horizon": option(int, "--horizon", "STEPS", "How far ahead to forecast.", _KIND),
    "known": option(list[str], "--known", "COL", "An input whose future is known. Repeatable.", _KIND),
    "timezone": option(str, "--timezone", "ZONE", "Of the times, such as Asia/Shanghai.", _KIND),
    "alarm_rate": option(float, "--alarm-rate", "SHARE", "Of normal rows that may raise an alarm.", _KIND),
    "clusters": option(int, "--clusters", "N", "How many. By default, the search decides.", _KIND),
    "user": option(str, "--user", "COL", "Who took the item. By default, one named like user_id.", _KIND),
    "item": option(str, "--item", "COL", "What was taken. By default, one named like item_id.", _KIND),
    "rating": option(str, "--rating", "COL", "A row below its mean is no like.", _KIND),
    "topic": option(str, "--topic", "COL", "The item's topics, with | between them.", _KIND),
}


def asking(flags: dict[str, Any]) -> Callable[[Command], Command]:
    """Put these options in the place of a command's parameter `asked`, which gets those that were given."""
    return expanding("asked", flags, dict)
