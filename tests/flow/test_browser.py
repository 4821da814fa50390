"""A person who never opens a terminal, in Chromium."""

import json
import shlex
import subprocess

from playwright.sync_api import expect

from noria_core.settings import Service
from tests.flow.browsing import press, sign_in, vote_once
from tests.people import PASSWORD, person
from tests.samples import AGE, PLAN, TARGET, customers, saved

NAME = "<script>alert(1)</script> 客户"


def follow(page, name):
    page.locator("main").get_by_role("link", name=name).first.click()


def test_from_sign_in_to_a_verified_service(team, new_page, tmp_path):
    page, portal = new_page(), team.context.settings.link_to(Service.PORTAL)
    sign_in(page, portal, person(team.context, "project-admin"))
    follow(page, "Make the first scene")
    follow(page, "Table classification")
    page.get_by_label("Name", exact=True).fill(NAME)
    page.get_by_label("Code").fill("Not a code")
    press(page, "Create")
    expect(page.get_by_role("alert")).to_contain_text("lower-case letters")
    page.get_by_label("Code").fill("churn")
    press(page, "Create")

    follow(page, "Add a dataset")
    page.get_by_label("Choose a file").set_input_files(
        saved(customers(), tmp_path / "客户.csv", encoding="gb18030")
    )
    expect(page.locator("#columns .error")).to_contain_text("--encoding")
    page.get_by_label("Encoding").fill("gb18030")
    press(page, "Read again")
    page.get_by_label(f"Predict: {TARGET}").check()
    page.get_by_label(f"Sensitive: {PLAN}").check()
    press(page, "Save dataset")

    page.get_by_label("Seconds for the search").fill("4")
    press(page, "Start training")
    expect(page.locator("h1")).to_contain_text("Training")
    expect(page.get_by_role("img", name="Validation score of each trial")).to_be_visible()
    follow(page, "See the version")
    expect(page.locator(".matrix .hit")).to_have_count(3)
    assert (
        page.evaluate("Chart.getChart(document.querySelector('[data-chart=importance]')).data.labels[0]")
        == AGE
    )
    press(page, "Publish")
    press(page.get_by_role("dialog"), "Publish")
    press(page, "Verify the service")
    expect(page.get_by_text("Verified: version 1 answered a real call")).to_be_visible()
    expect(page.locator("h1")).to_contain_text(NAME)

    curl = page.locator("pre", has_text="curl").inner_text()
    assert "basic" not in curl
    page.get_by_role("link", name="Subscription and keys").click()
    press(page, "New key")
    press(page, "Make key")
    curl = curl.replace("$NORIA_API_KEY", page.locator(".secret pre").first.inner_text())
    assert json.loads(subprocess.check_output([*shlex.split(curl), "--noproxy", "*"]))["version"] == 1

    page.goto(f"{portal}/w/{team.code}/scenes/churn")
    press(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("Version 1 is on the market")
    press(page, "Delete for good")
    expect(page.get_by_text("No scenes yet")).to_be_visible()
    assert json.loads(subprocess.check_output([*shlex.split(curl), "--noproxy", "*"]))["status"] == 401


def test_an_invited_annotator_votes_under_their_own_account(busy_team, new_page):
    admin, annotator = new_page(), new_page()
    portal = busy_team.context.settings.link_to(Service.PORTAL)
    sign_in(admin, f"{portal}/w/{busy_team.code}/members", person(busy_team.context, "workspace-admin"))
    press(admin, "Invite")
    admin.get_by_label("Whom it is for").fill("Annotator one")
    press(admin, "Make link")
    annotator.goto(admin.locator(".secret pre").inner_text())
    annotator.get_by_label("User name").fill(f"one@{busy_team.code}")
    for label in ("New password", "The same again"):
        annotator.get_by_label(label).fill(PASSWORD)
    press(annotator, "Make my account")
    expect(annotator.locator("aside nav > a")).to_have_text(["Dashboard", "Labelling", "Label Studio"])
    annotator.get_by_role("link", name="votes").click()
    vote_once(annotator, "$5")


def test_a_developer_sees_the_cluster_inside_airflow_and_follows_its_links(busy_team, new_page):
    page, airflow = new_page(), busy_team.context.settings.link_to(Service.AIRFLOW)
    sign_in(page, f"{airflow}/", busy_team.developer)
    page.get_by_role("link", name="Cluster").click()
    frame = page.frame_locator("iframe")
    expect(frame.locator("#hours")).to_contain_text(busy_team.code)
    frame.get_by_role("link", name="head").first.click()
    expect(frame.locator("h1")).to_contain_text("Healthy")
    assert [one["name"] for one in page.request.get(f"{airflow}/api/v2/plugins").json()["plugins"]] == [
        "noria"
    ]
    assert page.request.get(f"{airflow}/api/v2/plugins/importErrors").status == 403


def test_no_page_is_wider_than_a_phone(busy_team, new_page):
    page = new_page(viewport={"width": 360, "height": 740})
    base = f"{busy_team.context.settings.link_to(Service.PORTAL)}/w/{busy_team.code}"
    sign_in(page, f"{base}/", person(busy_team.context, "workspace-admin"))
    lists = ("", "scenes", "datasets", "trainings", "models", "services", "labelling", "members", "audit")
    details = ("scenes/churn", "datasets/churn", "models/churn/versions/1", "services/churn", "new-training")
    details += (
        "projects",
        "catalogue",
        "new-assignment",
        f"assignments/{busy_team.assignment.id}",
        "datasets/churn/items",
        "jobs",
        "new-job",
        "../../cluster",
        "../../cluster/nodes/head",
    )
    for path in (*lists, *details, f"trainings/{busy_team.training.id}"):
        assert page.goto(f"{base}/{path}").ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
