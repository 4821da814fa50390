import json

import pytest

from noria_components.runtime import load_model
from noria_components.shelving.stocked import Stocked
from noria_core.accounts.permissions import permissions_of
from noria_core.context import Context
from noria_core.database.tables import AuditEntry
from noria_core.errors import Conflict, Forbidden, NoriaError, NotFound, Refusal
from noria_core.gateway.log.records import Logging
from noria_core.gateway.snapshot import read_snapshot
from noria_core.nodes.head import enrol_head
from noria_core.paging import Search
from noria_pipelines.batches import ledger, scoring, watching
from noria_pipelines.batches.results import first_lines
from noria_pipelines.capabilities.installing import install_capability
from noria_pipelines.capabilities.records import Install
from noria_pipelines.market.editing import share_listing
from noria_pipelines.market.listings import live_folder
from noria_pipelines.market.placement import place_model
from noria_pipelines.market.publishing import publish_version
from noria_pipelines.market.records import Audience, Publication
from noria_pipelines.market.serving_records import PlacementChange
from noria_pipelines.migrating.records import InstallRequest
from noria_pipelines.predictions.switch import ensure_logging, set_logging
from noria_pipelines.runs import ledger as ledger_of_runs
from noria_pipelines.scenes.editing import scene_for
from noria_pipelines.scenes.removal import delete_scene
from noria_pipelines.shelves.entries import delete_entries, list_entries
from noria_pipelines.shelves.faces import switch_faces
from noria_pipelines.shelves.records import Deletion, FaceSwitch
from noria_serving.lane.orders import Order
from noria_serving.lane.shelving import attach_shelf
from tests.albums import add_album, grey
from tests.components.capabilities.test_another_package import pages
from tests.furniture import uploaded, zipped
from tests.listings import add_listing
from tests.people import new_workspace
from tests.pipelines.batches.conftest import finished, prepared


@pytest.fixture
def album(context):
    listing = add_album(context)
    stocked = Stocked(load_model(live_folder(context, listing)), context.folder / "shelves/album")
    stocked.add(stocked.section("portraits"), [{"name": name, "file": grey(9)} for name in "ab"], False)
    return listing


def developer(context):
    return Context(context.settings, "dev", context.workspace, permissions_of("developer"))


def test_a_shelf_reaches_no_other_workspace_and_no_other_node(context, album):
    other = new_workspace(context.settings)
    with pytest.raises(Conflict, match="is not shared"):
        share_listing(context, "album", Audience(visibility="public"))
    with pytest.raises(NotFound):
        list_entries(other, "default.album", "portraits", Search())
    with pytest.raises(Refusal, match="no lanes of its own"):
        place_model(context, "album", PlacementChange(fewest_lanes=1))
    order = Order(name="album", version=1, folder="", max_rows=1, max_bytes=1)
    with pytest.raises(NoriaError, match="no lanes of its own"):
        attach_shelf(load_model(live_folder(context, album)), order)
    switch_faces(context, FaceSwitch(enabled=True))
    context.update(album, visibility="public")
    with pytest.raises(Conflict, match="Make its listing private first"):
        publish_version(context, "album", Publication(version=1))


def test_deleting_names_what_it_deletes_and_all_takes_an_admin(context, album):
    with pytest.raises(Refusal, match="name the entries"):
        Deletion.checked({})
    with pytest.raises(Refusal, match='There is no field "who"'):
        delete_entries(context, "album", "portraits", Deletion(where={"who": "a"}))
    with pytest.raises(Forbidden):
        delete_entries(developer(context), "album", "portraits", Deletion(everything=True))
    assert delete_entries(context, "album", "likes", Deletion(ids=(1,))).deleted == 0
    assert delete_entries(context, "album", "portraits", Deletion(everything=True)).deleted == 2


def test_a_shelf_goes_with_the_last_model_that_reads_it(context, album):
    add_album(context, "second")
    delete_scene(context, "album")
    assert list_entries(context, "second", "portraits", Search()).total == 2
    delete_scene(context, "second")
    assert list((context.folder / "shelves").iterdir()) == []


def test_faces_are_off_until_enabled_and_switching_off_stops_them(context, album, tmp_path):
    enrol_head(context.settings)
    add_listing(context)
    with pytest.raises(Forbidden, match="Face capabilities are off"):
        install_capability(context, "album", Install())
    switch_faces(context, FaceSwitch(enabled=True))
    batch = prepared(
        context, model="album", upload=uploaded(context, zipped(tmp_path / "a.zip", {"a.png": grey(1)}))
    )
    switch_faces(context, FaceSwitch(enabled=False))
    assert [route.name for route in read_snapshot(context.settings.paths).routes] == ["churn"]
    assert ledger.get(context, batch.id).state == "cancelled"
    with pytest.raises(Forbidden, match="Face capabilities are off"):
        publish_version(context, "album", Publication(version=1))
    assert list_entries(context, "album", "portraits", Search()).total == 2
    actions = [one.action for one in context.all(context.select(AuditEntry).order_by(AuditEntry.id))]
    assert [one for one in actions if one.startswith("faces.")] == ["faces.enabled", "faces.disabled"]


def test_only_an_admin_lets_faces_into_the_log(context, album):
    with pytest.raises(Refusal, match="would keep people's faces"):
        ensure_logging(context, "album")
    with pytest.raises(Forbidden):
        set_logging(developer(context), "album", Logging(sample=0.5))
    assert read_snapshot(context.settings.paths).routes[0].logging.sample == 0
    set_logging(context, "album", Logging(sample=0.5))
    with pytest.raises(Forbidden):
        set_logging(developer(context), "album", Logging(sample=0.5, days=3650))
    assert set_logging(developer(context), "album", Logging(sample=0.5, days=2)).days == 2
    assert set_logging(developer(context), "album", Logging(sample=0)).sample == 0


def test_that_holds_before_it_is_published_too(context):
    scene, request = (
        scene_for(context, "waiting", "custom"),
        InstallRequest(capability="album", name="waiting"),
    )
    ledger_of_runs.add(context, "run", request, made=request.MADE, scene_id=scene.id)
    with pytest.raises(Forbidden):
        set_logging(developer(context), "waiting", Logging())


def test_a_batch_has_the_shelf_as_it_was_and_its_options(context, album, tmp_path):
    enrol_head(context.settings)
    upload = uploaded(context, zipped(tmp_path / "a.zip", {"1.png": b"cut", "2.png": grey(10)}))
    with pytest.raises(Refusal, match='There is no field "mots"'):
        prepared(context, model="album", upload=upload, values={"mots": 1})
    batch = prepared(context, model="album", upload=upload, values={"most": "1"})
    delete_entries(context, "album", "portraits", Deletion(everything=True))
    line = json.loads(finished(context, batch))
    assert line == {"file": "2.png", "items": [{"text": "a", "score": -1}], "likes": 0}
    assert (
        watching.describe_batch(context, batch.id).notes[0].startswith('Left out 1.png: The file in "file"')
    )
    assert first_lines(context, batch.id, 1) == [list(line), ["2.png", json.dumps(line["items"]), 0]]


def test_a_file_too_long_for_a_call_is_a_batch_with_progress(context, tmp_path, monkeypatch):
    enrol_head(context.settings)
    add_album(context, "measure", name="measure")
    (file := tmp_path / "long.tif").write_bytes(pages("TIFF", 25))
    batch, seen = prepared(context, model="measure", upload=uploaded(context, file)), []
    tell = scoring._Scorer._tell_share
    monkeypatch.setattr(scoring, "_TELL_S", 0)

    def watched(*arguments):
        tell(*arguments)
        seen.append(watching.view_of(context, batch).partly)

    monkeypatch.setattr(scoring._Scorer, "_tell_share", watched)
    assert len(json.loads(finished(context, batch))["boxes"]) == 25
    assert seen == [done / 25 for done in range(25)]
    file.write_bytes(b"cut")
    with pytest.raises(Refusal, match=r'long\.tif: The file in "file"'):
        finished(context, prepared(context, model="measure", upload=uploaded(context, file)))
