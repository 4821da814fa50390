from dataclasses import replace
from datetime import timedelta

import pytest

from noria_components.runtime import load_model
from noria_components.tables.masking import MASK
from noria_core.accounts.permissions import Permission
from noria_core.context import Context
from noria_core.errors import Conflict, Forbidden
from noria_core.paging import Paging
from noria_pipelines.datasets.removal import delete_dataset
from noria_pipelines.market.listings import live_folder
from noria_pipelines.scenes.removal import delete_scene
from noria_pipelines.sources import relaying, upkeep
from noria_pipelines.sources.catalogue import delete_source
from noria_pipelines.sources.records import NewRelay
from noria_pipelines.sources.relays import add_relay, delete_relay, list_relays
from noria_pipelines.sources.upkeep import pull_due, run_relays
from tests.furniture import add_dataset, add_version
from tests.gateways import gateway_of
from tests.listings import add_listing
from tests.people import person
from tests.serving.models import AGE, JOINED, PLAN, ROW
from tests.sources import Pushes, Stream


def test_one_stream_is_scored_into_another_once_each(context, request, monkeypatch):
    monkeypatch.setattr(relaying, "_AT_ONCE", 3)
    listing, stream, update = add_listing(context), Stream(context, request), Context.update
    add_relay(context, new := NewRelay(source="in", model="churn", keep=["id"]))
    with pytest.raises(Conflict, match="twice"):
        add_relay(context, new)

    monkeypatch.setattr(upkeep, "_RELAY_REST", timedelta(days=1))

    def turn():
        update(context, stream.source, pulled_at=None)
        pull_due(context.settings)
        run_relays(context.settings)
        return list_relays(context, Paging()).items[0]

    def crash_before_noting(self, row, **values):
        if values.get("passed") == 3:
            raise KeyboardInterrupt
        return update(self, row, **values)

    rows = [{"id": f"0{at}", AGE: str(12 * at), PLAN: "2", JOINED: "2024-03-01"} for at in range(8)]
    del rows[0][PLAN]
    rows[2][AGE] = "old"
    stream.give(rows[0])
    assert "gateway does not answer" in turn().problem
    with gateway_of(context):
        assert "gateway does not answer" in turn().problem
        monkeypatch.setattr(upkeep, "_RELAY_REST", timedelta())
        assert (PLAN in turn().problem, stream.written()) == (True, [])
        stream.give(*rows[1:])
        with monkeypatch.context() as patch:
            patch.setattr(Context, "update", crash_before_noting)
            with pytest.raises(KeyboardInterrupt):
                turn()
        assert len(stream.written()) == 4
        relay = turn()
    written = stream.written()
    assert (relay.rows, relay.problem, [one["id"] for one in written]) == (8, None, [r["id"] for r in rows])
    assert "'old'" in written.pop(2)["noria_error"]
    del rows[2]
    expected = load_model(live_folder(context, listing)).predict([{PLAN: None} | row for row in rows])
    assert [(one["prediction"], float(one["probability:007"])) for one in written] == [
        (one["label"], one["probabilities"]["007"]) for one in expected
    ]
    assert [one["noria_row"] for one in written] == list("0010120")
    with pytest.raises(Conflict, match="relay uses"):
        delete_source(context, "in")


def test_labels_are_written_as_they_come_with_sensitive_cells_masked(portal, context, request, tmp_path):
    sink, file = Pushes(context, request), tmp_path / "a.csv"
    file.write_text("zip,name,size,y\n01,Ann,1.5,007\n02,Bo,2,\n03,Cy,3,NA\n")
    add_dataset(context, file, target="y", sensitive=["name"])
    browser = portal.signed_in(person(context, "workspace-admin"))
    assert '<option value="churn">' in browser.get("/w/default/new-relay?labels=true").text
    browser.submit("/w/default/new-relay", dataset="churn", sink="in")
    run_relays(context.settings)
    file.write_text("zip,name,size,y\n04,Di,4,NA\n")
    add_version(context, file)
    run_relays(context.settings)
    run_relays(context.settings)
    assert [
        [row[key] for key in ("zip", "name", "size", "label", "noria_version")] for row in sink.written()
    ] == [
        ["01", MASK, "1.5", "007", 1],
        ["03", MASK, "3", "NA", 1],
        ["04", MASK, "4", "NA", 2],
    ]
    with pytest.raises(Conflict, match='relay uses "churn"'):
        delete_dataset(context, "churn")
    delete_relay(context, list_relays(context, Paging()).items[0].id)
    delete_dataset(context, "churn")


def test_scored_records_show_sensitive_cells_only_if_someone_who_may_asks(context, request):
    scene, pushes = add_listing(context).scene, Pushes(context, request)
    context.update(scene, sensitive=[AGE])
    pushes.give({"id": "1"} | ROW | {AGE: "41"}, {"id": "2"} | ROW | {AGE: "secret"})
    pushes.pull()
    plain, kept = (NewRelay(source="in", model="churn", keep=keep) for keep in ((), [AGE]))
    with pytest.raises(Forbidden, match="reveal"):
        add_relay(replace(context, permissions=context.permissions - {Permission.REVEAL}), kept)
    with gateway_of(context):
        for new in (plain, kept):
            relay = add_relay(context, new)
            run_relays(context.settings)
            with pytest.raises(Conflict, match='relay uses "churn"'):
                delete_scene(context, "churn")
            delete_relay(context, relay.id)
    written = pushes.written()
    assert [row[AGE] for row in written] == [MASK, MASK, "41", "secret"]
    assert (written[0]["id"], written[1]["noria_error"]) == ("1", f'column "{AGE}": {MASK} cannot be read.')
