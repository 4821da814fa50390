"""The reference pages, checked against the product."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from noria import Client
from noria.cli.main import GROUPS, build
from noria.client.part import Part
from noria_core.accounts.permissions import TABLE, Role
from noria_core.settings import Settings
from noria_pipelines.batches.records import BatchRequest
from noria_pipelines.migrating.records import MigrationParams
from noria_pipelines.runs.records import RunRequest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def prose_of(file):
    return re.sub(r"^```.*?^```", "", file.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors_of(file):
    headings = re.findall(r"^#+ (.*)", prose_of(file), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(command, name="noria"):
    if not hasattr(command, "commands"):
        yield name, command
    for part, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{name} {part}")


def test_every_command_and_option_is_in_the_reference():
    found = dict(commands(get_command(build(GROUPS))))
    flags = {flag for command in found.values() for param in command.params for flag in param.opts[:1]}
    words = [*found, *(flag for flag in flags if flag.startswith("--"))]
    assert [word for word in words if not re.search(rf"{word}(?![\w-])", page("cli.md"))] == []


@pytest.mark.parametrize(
    ("record", "name"),
    [
        (Settings, "settings.md"),
        (RunRequest, "runs.md"),
        (MigrationParams, "runs.md"),
        (BatchRequest, "batches.md"),
    ],
)
def test_every_setting_and_parameter_is_in_the_reference(record, name):
    assert [field for field in record.model_fields if f"`{field}`" not in page(name)] == []


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_links_lead_somewhere(file):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(file))
    ends = [(file.parent / path if path else file, anchor) for path, anchor in links]
    assert [
        (end, anchor)
        for end, anchor in ends
        if not end.exists() or (anchor and anchor not in anchors_of(end))
    ] == []


def test_the_readme_leads_to_every_page():
    linked = {ROOT / path for path in re.findall(r"\]\((docs/[^)#]+)", prose_of(ROOT / "README.md"))}
    assert {*ROOT.glob("docs/*.md"), *ROOT.glob("docs/tutorials/*.md")} - linked == set()


def test_no_page_installs_noria_from_an_index():
    by_name = re.compile(r"""pip install ['"]?noria\b""")
    assert [file.name for file in PAGES if by_name.search(file.read_text(encoding="utf-8"))] == []


def test_the_table_of_permissions_is_printed_as_it_is_enforced():
    rows = [
        f"| `{permission}` | {meaning} | " + " | ".join("✓" if role in roles else "·" for role in Role) + " |"
        for permission, (meaning, roles) in TABLE.items()
    ]
    header = "| permission | lets you | " + " | ".join(Role) + " |"
    assert [line for line in (header, *rows) if line not in page("accounts.md")] == []


def test_every_method_of_the_client_is_in_the_reference():
    client = Client("http://127.0.0.1:1", "token", "default")
    parts = {name: part for name, part in vars(client).items() if isinstance(part, Part)}
    methods = {name: [method for method in dir(part) if method[0] != "_"] for name, part in parts.items()}
    lines = {
        name: next(line for line in page("client.md").splitlines() if line.startswith(f"| `{name}`"))
        for name in parts
    }
    assert [
        (name, one) for name, found in methods.items() for one in found if f"`{one}(" not in lines[name]
    ] == []


def test_help_imports_no_heavy_library():
    script = "import sys; from noria.cli.main import *; build(GROUPS); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "sqlalchemy", "pydantic", "httpx"} & set(loaded)
