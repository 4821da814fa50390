import io
import re

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from noria import Client
from noria_core.database.tables import Subscription
from noria_core.gateway.tallies import Tallies, usage_folder
from noria_pipelines.market import calling
from noria_pipelines.market.gateway import update_gateway
from tests.app.calls.conftest import MOST_ROWS
from tests.app.calls.offered import add_awkward, add_colours, change_manifest
from tests.file_models import FILES, add_file_model
from tests.flow.browsing import press
from tests.flow.conftest import new_page
from tests.furniture import picture
from tests.listings import add_listing
from tests.people import new_workspace, person
from tests.portals import ORIGIN
from tests.serving.models import AGE, PLAN, ROW
from tests.waiting import eventually

__all__ = ["new_page"]
FIELDS = {"input-0": "70", "input-1": "2", "input-2": "2024-03-01"}


class Consumer:
    def __init__(self, portal, context, code="churn"):
        self.person = person(context, "consumer")
        self.api, self.browser = portal.calling(self.person.token), portal.signed_in(self.person)
        self.listing = f"/api/v1/workspaces/{context.workspace}/listings/{code}"
        self.page = f"/w/{context.workspace}/services/{code}/try"
        update_gateway(context.settings)

    def predict(self, rows=(ROW,), **more):
        return self.api.post(f"{self.listing}/predict", json={"rows": list(rows), **more})

    def tries(self, **fields):
        return self.browser.submit(self.page, **FIELDS | fields)

    def uploads(self, content, csrf=None):
        csrf = csrf or re.search(r'name="csrf" content="(\w+)"', self.browser.get(self.page).text)[1]
        sent = {"data": {"csrf": csrf}, "files": {"input-0": ("a.png", content)}}
        return self.browser.post(self.page, headers={"Origin": ORIGIN, "HX-Request": "true"}, **sent)


def counted(context, subscription):
    days = [
        Tallies.model_validate_json(file.read_bytes())
        for file in usage_folder(context.settings.paths).glob("*.json")
    ]
    return sum(one.calls for day in days for one in day.tallies if one.subscription == subscription.id)


def test_tries_count_against_the_subscription_until_its_quota_is_spent(portal, context):
    add_listing(context, visibility="public", limits={"quota": 2})
    consumer = Consumer(portal, new_workspace(context.settings), f"{context.workspace}.churn")
    label = consumer.predict().json()["predictions"][0]["label"]
    assert f"<b>{label}</b>" in consumer.tries().text

    refused = consumer.predict()
    assert (refused.status_code, consumer.tries().status_code) == (429, 429)
    assert "quota" in refused.json()["detail"]
    assert refused.headers["Retry-After"] not in ("0", "900")
    subscription = context.first(context.select(Subscription))
    eventually(lambda: counted(context, subscription) == 2, limit_s=60)


def test_nobody_tries_a_model_before_its_owner_approves(portal, context):
    add_listing(context, approval=True)
    consumer = Consumer(portal, context)
    assert consumer.browser.get(consumer.page).status_code == 200
    for answer in (consumer.predict(), consumer.tries()):
        assert (answer.status_code, "approves each subscription" in answer.text) == (403, True)


def test_a_version_is_chosen_unless_the_subscription_names_one(portal, context):
    add_listing(context, versions=(1, 2), traffic={"aliases": {"old": 1}})
    consumer = Consumer(portal, context)
    assert [consumer.predict(version=one).json()["version"] for one in (None, 1, "old")] == [2, 1, 1]
    assert "Version 1 answered" in consumer.tries(version="1").text
    assert consumer.predict(version="../../status").status_code == 404

    context.update(context.first(context.select(Subscription)), version=1)
    assert consumer.predict().json()["version"] == 1
    assert consumer.predict(version="live").status_code == consumer.tries(version="2").status_code == 403
    assert '<option value="1" selected>v1' in consumer.browser.get(consumer.page).text


def test_the_gateways_refusals_come_back_as_themselves(portal, context):
    listing = add_listing(context)
    consumer = Consumer(portal, context)
    assert consumer.predict([ROW] * (MOST_ROWS + 1)).status_code == 413
    for answer in (consumer.predict([ROW | {AGE: "old"}]), consumer.tries(**{"input-0": "old"})):
        assert (answer.status_code, f"{AGE}" in answer.text, "is not a number" in answer.text) == (
            422,
            True,
            True,
        )
    not_json = consumer.api.post(
        f"{consumer.listing}/predict",
        content='{"rows": [{"a": NaN}]}',
        headers={"Content-Type": "application/json"},
    )
    assert (not_json.status_code, "Send null" in not_json.text) == (422, True)

    context.update(listing, placement={"loading": "unloaded"})
    update_gateway(context.settings)
    unloaded = consumer.predict()
    assert (unloaded.status_code, consumer.tries().status_code) == (503, 503)
    assert int(unloaded.headers["Retry-After"]) > 0


def test_the_client_sends_a_table_in_parts_to_the_version_that_it_read(portal_url, context, tmp_path):
    add_listing(context, versions=(1, 2), kind="table-regression", traffic={"canary": {"1": 50}})
    client = Client(portal_url, person(context, "consumer").token, context.workspace, progress=False)
    found = client.predict("churn", pd.DataFrame([ROW] * 5 * MOST_ROWS))
    assert (found["prediction"] // 100).tolist() == [2] * 5 * MOST_ROWS


def test_verifying_asks_the_live_version_and_is_not_for_outsiders(portal, context):
    add_listing(context, versions=(1, 2), visibility="public", traffic={"canary": {"1": 100}})
    outsider = Consumer(portal, new_workspace(context.settings), f"{context.workspace}.churn")
    assert calling.verify(context, "churn").passed
    assert outsider.api.post(f"{outsider.listing}/verify").status_code == 403


def test_a_file_is_answered_or_refused_with_its_cause(portal, context):
    add_colours(context)
    consumer = Consumer(portal, context, "colours")
    assert "<b>red</b>" in consumer.uploads(picture("red")).text
    assert "50.0%" in consumer.browser.submit(consumer.page).text
    for content, status, cause in (
        (b"", 422, "is empty"),
        (b"<svg/>", 422, "is not a whole JPEG"),
        (bytes(13 * 10**6), 413, "limit of 12 MB"),
    ):
        answer = consumer.uploads(content)
        assert (answer.status_code, cause in answer.text) == (status, True)
    assert consumer.uploads(picture("red"), csrf="stale").status_code == 403


def test_the_form_works_in_a_browser(portal, portal_url, context, new_page):
    add_awkward(context), add_file_model(context, "objects"), add_file_model(context, "pitches")
    change_manifest(context, add_listing(context, versions=(1, 2)), choices={PLAN: ["1", "2", "03"]})
    page = new_page()
    session = {"name": context.settings.session_cookie, "value": person(context, "consumer").session}
    page.context.add_cookies([session | {"url": portal_url}])
    services, outcome = f"{portal_url}/w/{context.workspace}/services", page.locator(".trying .outcome")

    page.goto(f"{services}/awkward/try")
    press(page, "Ask the model")
    expect(outcome.locator(".tile b")).to_have_text("7.000")

    page.goto(f"{services}/churn/try")
    page.get_by_label(AGE).fill("70")
    page.get_by_label(PLAN).select_option("03")
    page.get_by_label("Explain the answer").check()
    press(page, "Ask the model")
    expect(outcome.get_by_role("list", name="What moved the answer")).to_contain_text(AGE)
    assert '"03"' in outcome.locator("pre").first.text_content()
    page.get_by_label("Version").select_option("1")
    page.wait_for_url("**/try?version=1")
    press(page, "Ask the model")
    expect(outcome).to_contain_text("Version 1 answered")
    assert '70.0, "plan, \\"code\\"": "03"' in outcome.locator("pre").first.text_content()

    page.goto(f"{services}/pitches/try")
    page.locator("[type=file]").set_input_files(
        {"name": "a.wav", "mimeType": "audio/wav", "buffer": FILES["audio"]["高.wav"]}
    )
    expect(page.locator("audio")).to_have_js_property("duration", 0.25)
    press(page, "Ask the model")
    expect(outcome.locator(".tile b")).to_have_text("high")

    # The photo is stored on its side.
    (turned := Image.Exif())[0x0112] = 6
    Image.new("RGB", (200, 100), "red").save(photo := io.BytesIO(), "JPEG", exif=turned)
    page.goto(f"{services}/objects/try")
    page.locator("[type=file]").set_input_files(
        {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo.getvalue()}
    )
    press(page, "Ask the model")
    expect(outcome.locator(".shot svg")).to_have_attribute("viewBox", "0 0 100 200")
    whole, box = (outcome.locator(one).bounding_box() for one in ("canvas", "g:not(.doubtful) rect"))
    corner = [(box["x"] - whole["x"]) / whole["width"], (box["y"] - whole["y"]) / whole["height"]]
    assert [*corner, whole["width"] / whole["height"]] == pytest.approx([0.5, 0.25, 0.5], abs=0.02)
