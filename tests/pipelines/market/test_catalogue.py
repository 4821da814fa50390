import shutil

import pytest

from noria_core.database.tables import Rating, Training
from noria_core.errors import Forbidden, NotFound, Refusal
from noria_pipelines.market import catalogue, editing, listings, packages, publishing
from noria_pipelines.market.categories import SUBCATEGORIES, named_by, place_of
from noria_pipelines.market.records import Audience, ListingChange, ListingSearch, Publication, Terms
from noria_pipelines.scenes.editing import change_scene
from noria_pipelines.scenes.records import SceneChange
from tests.listings import add_listing
from tests.people import new_workspace
from tests.tallies import count, tally


def found(context, **search):
    return [one.code for one in catalogue.list_listings(context, ListingSearch(**search)).items]


def rate(context, listing, username, function, accuracy):
    scores = {"function": function, "accuracy": accuracy, "version": 1}
    context.add(Rating(listing_id=listing.id, username=username, rated_in=context.workspace, **scores))


@pytest.mark.parametrize(
    ("kind", "place"),
    [
        ("table-regression", ("tables", "regression")),
        ("forecasting", ("tables", "forecasting")),
        ("text-classification", ("language", "text-classification")),
        ("object-detection", ("image", "object-detection")),
        ("ocr", ("ocr", "general-text")),
        ("audio-classification", ("speech", "audio-classification")),
        ("text-ranking", ("language", "")),
        ("survival", ("tables", "")),
    ],
)
def test_a_kind_gives_the_first_category(kind, place):
    assert place_of(kind) == place


def test_every_category_is_found_by_its_code():
    codes = [*SUBCATEGORIES, *(code for within in SUBCATEGORIES.values() for code in within)]
    assert [code for code in codes if code not in named_by(code)] == []


def test_the_catalogue_is_searched_counted_and_ordered(each_database):
    context = each_database
    churn = add_listing(context, "churn", name="客户流失", description="Who leaves, 100% of the time")
    price = add_listing(context, "price", name="Prix d'Été", kind="table-regression", notes="For CRM_v2")
    add_listing(context, "pets", kind="image-classification", description="Hidden", summary="Cats and dogs")
    add_listing(context, "closed", state="unpublished")
    searches = {
        "流失": ["churn"],
        "été": ["price"],
        "DOGS cats": ["pets"],
        "cats 流失": [],
        "ｃｒｍ": ["price"],
        "图像": ["pets"],
        "表格": ["price", "churn"],
        "vision": ["pets"],
        "%": ["churn"],
        "_": ["price"],
        "hidden": [],
    }
    assert {q: found(context, q=q) for q in searches} == searches
    assert found(context, category="tables", subcategory="regression") == ["price"]

    counts = catalogue.count_categories(context, ListingSearch(category="image"))
    assert {one.category: one.listings for one in counts if one.listings} == {"image": 1, "tables": 2}
    counts = catalogue.count_categories(context, ListingSearch(q="流失"))
    assert [code for one in counts for code, n in one.subcategories.items() if n] == ["classification"]

    count(context.settings, tally(churn.scene_id, 9), tally(price.scene_id, 4))
    count(context.settings, tally(price.scene_id, 50), days_ago=7)
    rate(context, churn, "a", 2, 3)
    rate(context, price, "a", 5, 4)
    rate(context, price, "b", 4, 4)
    assert found(context) == ["pets", "price", "churn"]
    assert found(context, order="calls") == ["churn", "price", "pets"]
    assert found(context, order="rating") == ["price", "churn", "pets"]
    view = listings.describe_listing(context, "price")
    assert (view.rating, view.ratings, view.week_calls) == (4.25, 2, 4)


def test_a_change_keeps_what_it_does_not_name(context):
    add_listing(context, description="From the scene")

    def changed(**change):
        view = editing.change_listing(context, "churn", ListingChange(**change))
        return view.category, view.subcategory, view.summary, view.notes

    assert changed(summary="Short", notes="a\nb") == ("tables", "classification", "Short", "a\nb")
    assert changed(subcategory="sentiment") == ("language", "sentiment", "Short", "a\nb")
    assert changed(category="face", summary="") == ("face", "", "From the scene", "a\nb")
    with pytest.raises(Refusal, match="not a sub-category of ocr"):
        changed(category="ocr", subcategory="sentiment", notes="lost")
    assert changed() == ("face", "", "From the scene", "a\nb")


def test_a_listing_is_seen_only_by_its_audience(context):
    named, other = new_workspace(context.settings), new_workspace(context.settings)
    add_listing(context, versions=(1, 2), earlier=[1])

    def seen(**audience):
        editing.share_listing(context, "churn", Audience(**audience))
        return [found(one) for one in (named, other)]

    assert seen(visibility="public") == [["default.churn"]] * 2
    assert (found(other, source="own"), found(other, source="others")) == ([], ["default.churn"])
    assert seen(visibility="shared", workspaces=[named.workspace.upper()]) == [["default.churn"], []]
    for workspaces, why in (([], "at least one"), ([other.workspace, "nowhere"], '"nowhere"')):
        with pytest.raises(Refusal, match=why):
            seen(visibility="shared", workspaces=workspaces)
    assert listings.describe_listing(context, "churn").shared_with == (named.workspace,)

    change_scene(context, "churn", SceneChange(code="leaving"))
    view = listings.describe_listing(named, "default.churn")
    assert (view.code, view.model, view.own) == ("default.leaving", "leaving", False)
    assert (view.shared_with, view.moves, view.previous_version) == ((), (), None)

    assert seen(visibility="private") == [[], []]
    for name in ("default.leaving", "default.absent", "leaving"):
        with pytest.raises(NotFound, match=f'^No model called "{name}" is published.$'):
            listings.describe_listing(named, name)


def test_an_admin_of_another_workspace_changes_nothing_and_sees_no_closed_listing(context):
    outsider = new_workspace(context.settings)
    add_listing(context, visibility="public")
    for use_case, *arguments in (
        (editing.change_listing, ListingChange(summary="x")),
        (editing.share_listing, Audience(visibility="private")),
        (editing.set_terms, Terms()),
        (publishing.publish_version, Publication(version=1)),
        (publishing.list_version, 1),
        (publishing.roll_back,),
        (publishing.close_service,),
    ):
        with pytest.raises(Forbidden, match="belongs to another workspace"):
            use_case(outsider, "default.churn", *arguments)
    assert publishing.close_service(context, "default.churn").state == "unpublished"
    with pytest.raises(NotFound):
        listings.describe_listing(outsider, "default.churn")


def test_traffic_never_leads_to_a_version_that_is_live_or_gone(context):
    traffic = {"canary": {"2": 10, "3": 5, "4": 1}, "shadow": 3, "aliases": {"old": 1, "next": 3}}
    # An SDK listing goes live without the gateway.
    listing = add_listing(context, versions=(1, 2, 3, 4), live_version=1, traffic=traffic, type="sdk")
    publishing.publish_version(context, "churn", Publication(version=2))
    assert listings.get_listing(context, "churn").traffic == traffic | {"canary": {"3": 5, "4": 1}}
    publishing.unlist_version(context, listing.scene, 3)
    assert listings.get_listing(context, "churn").traffic == {"canary": {"4": 1}, "aliases": {"old": 1}}
    assert publishing.roll_back(context, "churn").version == 1
    assert listings.get_listing(context, "churn").traffic == {"aliases": {"old": 1}}


def test_a_closed_listing_is_published_again_under_its_full_name(context):
    add_listing(context, type="sdk")
    publishing.close_service(context, "default.churn")
    assert publishing.publish_version(context, "default.churn", Publication(version=1)).state == "published"


def test_a_new_summary_does_not_undo_a_move_made_meanwhile(context, monkeypatch):
    before = add_listing(context)
    editing.change_listing(context, "churn", ListingChange(subcategory="sentiment"))
    monkeypatch.setattr(editing, "get_owned", lambda *_: before)
    assert editing.change_listing(context, "churn", ListingChange(summary="x")).subcategory == "sentiment"


def test_publishing_again_replaces_damaged_files(context, monkeypatch):
    listing, root = add_listing(context, type="sdk"), context.settings.paths.root
    trained = {"state": "trained", "request": {}, "scene_id": listing.scene_id, "model_version": 1}
    context.add(Training(dag_run_id="run", created_by=context.actor, **trained))
    # A scene that has been renamed since is built under its new name.
    built = packages.Built(version=1, bento="renamed:1", folder="bentos/renamed/src/model")
    shutil.copytree(damaged := root / listing.versions[0].folder, root / built.folder)
    (damaged / "trees.txt").write_text("cut short")
    monkeypatch.setattr(packages, "build", lambda *_: built)
    publishing.publish_version(context, "churn", Publication(version=1))
    assert [one.folder for one in listings.get_listing(context, "churn").versions] == [built.folder]
    assert not damaged.exists()
