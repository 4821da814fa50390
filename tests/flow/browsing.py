"""What people do on the pages, for the browser tests to share."""

import re

from playwright.sync_api import expect

from noria_core.settings import Service
from tests.people import PASSWORD


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sign_in(page, url, person):
    """Goes to `url`, which asks to sign in first."""
    page.goto(url)
    page.get_by_label("User name").fill(person.username)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    page.wait_for_url(lambda now: "/sign-in" not in now)


def open_desk(page, team, name, badge=""):
    """From "My work", which refreshes itself, to the labelling screen."""
    page.goto(f"{team.context.settings.link_to(Service.PORTAL)}/w/{team.code}/labelling")
    card = page.locator("section.spread", has_text=f"{name} {badge}".strip())
    page.goto(card.get_by_role("link", name=re.compile("Start")).get_attribute("href"))
    start_labelling(page)


def start_labelling(page):
    page.get_by_text("Label All Tasks").click()
    expect(page.get_by_test_id("bottombar-submit-button")).to_be_visible()


def submit(page):
    """And waits for the next item, or for Label Studio to say that there is none."""
    with (
        page.expect_response(lambda response: "next_task" in response.url),
        page.expect_response(lambda response: "/annotations" in response.url) as sent,
    ):
        page.get_by_test_id("bottombar-submit-button").click()
    assert sent.value.status == 201
    expect(page.get_by_text("Runtime error")).to_have_count(0, timeout=1)


def vote_once(page, answer):
    """From "My work", in an assignment that anyone takes items from."""
    press(page, "Take items")
    start_labelling(page)
    page.get_by_role("radio", name=re.compile("\u2060?".join(map(re.escape, answer)))).click()
    submit(page)
