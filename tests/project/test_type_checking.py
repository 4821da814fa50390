"""mypy leaves out modules to save time. Whatever the source took from one of them would go unchecked."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
UNCHECKED = {"timm"}


def test_the_source_names_no_module_that_mypy_skips():
    mypy = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["mypy"]
    skipping = [one for one in mypy["overrides"] if one.get("follow_imports") == "skip"]
    skipped = {module.removesuffix(".*") for one in skipping for module in one["module"]} - UNCHECKED
    names = "|".join(map(re.escape, skipped))
    inner = "|".join(re.escape(name) for name in skipped if "." in name)
    use = re.compile(rf"^ *(?:from|import) (?:{names})\b|\b(?:{inner})\b", re.MULTILINE)
    files = [file for folder in mypy["mypy_path"] for file in (ROOT / folder).rglob("*.py")]
    assert [(file.name, found) for file in files for found in use.findall(file.read_text("utf-8"))] == []
