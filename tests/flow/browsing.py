"""What people do on the pages, for the browser tests to share."""

from playwright.sync_api import expect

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


def vote_once(page, answer):
    """On a round's page in Label Studio."""
    page.get_by_text("Label All Tasks").click()
    page.get_by_role("radio", name=answer).click()
    with page.expect_response(lambda response: "/annotations" in response.url) as sent:
        page.get_by_test_id("bottombar-submit-button").click()
    assert sent.value.status == 201
    expect(page.get_by_text("Runtime error")).to_have_count(0, timeout=1)
