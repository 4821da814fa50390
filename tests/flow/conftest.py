"""A real browser, and one trained team for the tests that only look."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.people import new_workspace
from tests.samples import TARGET, customers
from tests.teams import Team

# The whole browser builds a window for each person, which costs more than most pages do.
_CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
]
# With no GPU, drawing through an emulated one and turning a spinner cost more than the pages do.
_NO_GPU = "--disable-gpu"
_CONTEXT = {"viewport": {"width": 1400, "height": 900}, "locale": "en-GB", "reduced_motion": "reduce"}
# These only end a test that hangs.
expect.set_options(timeout=180_000)


@pytest.fixture
def new_page():
    """Opens a browser of its own each time. A script error or a request to another host fails the test."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=_CHROMIUM, args=[*_QUIET, _NO_GPU])

        def open_page(**options):
            context = browser.new_context(**_CONTEXT | options)
            context.set_default_timeout(120_000)
            context.on("request", lambda asked: "://127.0.0." in asked.url or faults.append(asked.url))
            page = context.new_page()
            page.on("pageerror", lambda error: "/w/" in page.url and faults.append(error))
            return page

        yield open_page
        browser.close()
    assert faults == []


@pytest.fixture(scope="session")
def busy_team(stack, noria):
    """It has the published model "churn", and an assignment on the dataset "votes" that stays open."""
    team, frame = Team(new_workspace(stack), noria), customers(120)
    trained = team.start(frame, name="churn", target=TARGET, budget=1)
    frame.loc[:29, TARGET] = None
    waiting = team.start(frame, name="votes", target=TARGET, label=True, votes=9)
    team.training = team.wait(trained)
    team.assignment = team.wait(waiting, lambda status: status.steps["label"] == "deferred").assignment
    return team
