"""The table of docs/capabilities.md, from the cards. `python -m tests.capability_table` writes it there."""

import re
from pathlib import Path
from typing import get_args

from noria_components.capabilities.facts import Group
from noria_components.capabilities.records import Supplied, Template
from noria_components.capabilities.registry import cards

_PAGES = {"hand-gestures": "capabilities/face", "recommendation": "recommendation"}


def table():
    ordered = sorted(
        cards(), key=lambda card: (get_args(Group).index(card.group), isinstance(card, Template))
    )
    lines = [
        ("capability", "model", "languages", "measured quality", "state"),
        ["---"] * 5,
        *map(_line, ordered),
    ]
    return "".join(f"| {' | '.join(cell.replace('|', '/') for cell in line)} |\n" for line in lines) + "\n"


def _line(card):
    page = _PAGES.get(card.name, f"capabilities/{card.group}")
    name = f"[`{card.name}`]({page}.md): {card.title}"
    languages = ", ".join(card.languages) or "any"
    if isinstance(card, Template):
        return (
            name,
            f"a scene of the kind `{card.kind}`",
            languages,
            "measured when it is trained",
            "needs your data",
        )
    state = "needs your weights" if any(isinstance(one, Supplied) for one in card.weights) else "ready"
    state += ", once an admin enables faces" * (card.group == "face")
    return name, f"{card.model} ({card.licence})", languages, "; ".join(map(str, card.quality)), state


if __name__ == "__main__":
    file = Path("docs/capabilities.md")
    pattern = re.compile(r"^\| capability \| model \|.*?\n\n", re.MULTILINE | re.DOTALL)
    file.write_text(pattern.sub(lambda _: table(), file.read_text(encoding="utf-8"), 1), encoding="utf-8")
