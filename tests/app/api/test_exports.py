import hashlib
import io
import zipfile

import pytest

from noria_core.accounts.permissions import Role
from noria_core.database.tables import AuditEntry, Subscription, Training
from noria_pipelines.market.packages import exports_folder
from noria_pipelines.models.removal import drop_trainings
from tests.listings import add_listing
from tests.people import new_workspace, person

WHEEL = {"format": "wheel"}


def url_in(context, path):
    return f"/api/v1/workspaces/{context.workspace}/{path}"


def register(context, listing, number):
    trained = {"state": "trained", "request": {}, "scene_id": listing.scene_id, "model_version": number}
    return context.add(Training(dag_run_id=f"run-{number}", created_by=context.actor, **trained))


def statuses(caller, context, name):
    paths = ("package?format=wheel", "release", "release/2/trees.txt")
    return {caller.get(url_in(context, f"listings/{name}/{path}")).status_code for path in paths}


def test_a_builder_exports_a_version_that_is_not_live_until_it_is_deleted(portal, context):
    listing = add_listing(context, versions=(1, 2), state="unpublished")
    training, builder = register(context, listing, 1), portal.calling(person(context, Role.DEVELOPER).token)
    url = url_in(context, "models/churn/versions/1/package")
    whole = builder.get(url, params=WHEEL)
    assert 'filename="churn_model-1-py3-none-any.whl"' in whole.headers["content-disposition"]
    assert "churn_model/model/trees.txt" in zipfile.ZipFile(io.BytesIO(whole.content)).namelist()
    rest = builder.get(url, params=WHEEL, headers={"Range": "bytes=100-", "If-Range": whole.headers["etag"]})
    assert rest.content == whole.content[100:]
    assert builder.get(url, params={"format": "pickle"}).status_code == 422
    assert builder.get(url_in(context, "listings/churn/package"), params=WHEEL).status_code == 409
    logged = context.first(context.select(AuditEntry).filter_by(action="model.exported"))
    assert logged.details == {"version": 1, "format": "wheel"}

    drop_trainings(context, [training])
    assert not exports_folder(context, listing.scene_id, 1).exists()
    assert builder.get(url, params=WHEEL).status_code == 404


@pytest.mark.parametrize(
    ("columns", "status"),
    [({"type": "api"}, 403), ({"type": "sdk"}, 200), ({"type": "sdk", "approval": True}, 403)],
)
def test_who_does_not_build_it_gets_the_weights_only_by_a_subscription_to_an_sdk(
    portal, context, columns, status
):
    add_listing(context, versions=(1, 2), visibility="public", **columns)
    consumer, elsewhere = person(context, Role.CONSUMER), new_workspace(context.settings)
    assert statuses(portal.calling(consumer.token), context, "churn") == {status}
    stranger = portal.calling(person(elsewhere, Role.WORKSPACE_ADMIN).token)
    assert statuses(stranger, elsewhere, "default.churn") == {status}
    assert stranger.get(url_in(elsewhere, "models/default.churn/versions/2/package")).status_code == 404
    page = portal.signed_in(consumer).get("/w/default/services/churn/exports").text
    assert ("pip install churn_model-2-py3-none-any.whl" in page) == (status == 200)


def test_a_consumer_gets_no_version_but_the_live_one(portal, context):
    add_listing(context, versions=(1, 2), type="sdk", earlier=[1], traffic={"canary": {1: 5}})
    caller = portal.calling(person(context, Role.CONSUMER).token)
    release = caller.get(url_in(context, "listings/churn/release")).json()
    assert (list(release["versions"]), release["canary"]) == (["2"], {})
    assert caller.get(url_in(context, "listings/churn/release/1/trees.txt")).status_code == 404
    context.update(context.first(context.select(Subscription)), version=1)
    assert statuses(caller, context, "churn") == {403}


def test_a_release_names_what_a_site_needs_and_opens_no_other_file(portal, context):
    traffic = {"canary": {5: 10}, "aliases": {"stable": 1}, "shadow": 6}
    listing = add_listing(context, versions=range(1, 7), live_version=4, earlier=[2, 3], traffic=traffic)
    url = url_in(context, "listings/churn/release")
    release = portal.owner.get(url).json()
    assert sorted(release["versions"]) == ["1", "3", "4", "5"]
    for name, file in release["versions"]["4"].items():
        content = portal.owner.get(f"{url}/4/{name}").content
        assert file == {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}
    folder = context.settings.paths.root / listing.versions[3].folder
    (folder / "notes.txt").write_text("not part of the model")
    assert {portal.owner.get(f"{url}/4/{name}").status_code for name in ("notes.txt", "%2E%2E")} == {404}
    (context.settings.paths.root / listing.versions[4].folder / "trees.txt").unlink()
    assert portal.owner.get(url).json()["canary"] == {}
    (folder / "trees.txt").unlink()
    assert portal.owner.get(url).status_code == 503


def test_the_pages_lead_a_builder_to_every_version_and_subscribe_nobody(portal, context):
    register(context, add_listing(context, type="sdk"), 7)
    browser = portal.signed_in(person(context, Role.DEVELOPER))
    page = "/w/default/models/churn/versions/7/export"
    assert page in browser.get("/w/default/services/churn/exports").text
    assert url_in(context, "models/churn/versions/7/package?format=bento") in browser.get(page).text
    shown = portal.signed_in(person(context, Role.CONSUMER)).get("/w/default/services/churn/exports").text
    assert "noria gateway follow" in shown
    assert page not in shown
    assert context.all(context.select(Subscription)) == []
