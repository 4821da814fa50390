"""From the gateway's files to the database."""

import json

import pytest
from sqlalchemy import delete

from noria_core.database.tables import DailyUsage, Scene, Usage
from noria_pipelines.market import usage
from noria_pipelines.market.statistics import Span, listing_statistics
from noria_pipelines.market.usage import collect_usage, served_latency
from tests.listings import add_listing
from tests.tallies import count, leave, tally


@pytest.fixture
def listing(context):
    return add_listing(context, versions=(1, 2))


def total(context):
    return listing_statistics(context, "churn", Span()).total


def test_totals_replace_totals_and_each_start_of_the_gateway_adds_its_own(context, listing):
    scene, settings = listing.scene_id, context.settings
    count(settings, tally(scene, 10))
    count(settings, tally(scene, 25, failed=1), tally(scene, 5, version=2))
    count(settings, tally(scene, 7, refused=2), source="b")
    count(settings, tally(scene, 100), days_ago=1)
    collect_usage(settings, {})
    found = total(context)
    assert (found.calls, found.refused, found.failed) == (137, 2, 1)


def test_an_older_copy_of_a_file_takes_nothing_back(context, listing):
    count(context.settings, tally(listing.scene_id, 25))
    count(context.settings, tally(listing.scene_id, 10))
    assert total(context).calls == 25


def test_a_file_is_read_again_when_it_changes(context, listing):
    seen = {}
    for calls in (1, 2, 3):
        leave(context.settings, tally(listing.scene_id, calls))
        collect_usage(context.settings, seen)
        assert total(context).calls == calls


def changed(**fields):
    def damage(text):
        found = json.loads(text)
        return json.dumps(found | {"tallies": [found["tallies"][0] | fields]})

    return damage


DAMAGE = {
    "empty": lambda text: "",
    "cut short": lambda text: text[:50],
    "another shape": lambda text: '{"1": 5}',
    "negative": changed(calls=-1),
    "huge": changed(calls=10**30),
    "huge id": changed(scene_id=10**30),
    "too few bands": changed(latencies=[1]),
    "no time zone": changed(last_at="2024-01-01T00:00:00"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_named_and_kept_and_the_others_count(context, listing, caplog, damage):
    file = leave(context.settings, tally(listing.scene_id, 1), days_ago=5)
    file.write_text(text := damage(file.read_text()))
    count(context.settings, tally(listing.scene_id, 20))
    assert total(context).calls == 20
    assert file.with_suffix(".damaged").read_text() == text
    assert f"{file.stem}.damaged is damaged" in caplog.text


def test_a_deleted_scene_takes_its_counts_along_and_blocks_no_other(context, listing):
    gone = context.add(Scene(code="gone", name="gone", kind="table-regression", created_by="admin"))
    count(context.settings, tally(gone.id, 5))
    with context.writing() as session:
        session.execute(delete(Scene).filter_by(id=gone.id))
    count(context.settings, tally(gone.id, 9), tally(listing.scene_id, 3, subscription=999))
    for table in (Usage, DailyUsage):
        assert [(row.scene_id, row.calls) for row in context.all(context.select(table))] == [
            (listing.scene_id, 3)
        ]


def test_an_old_file_goes_only_once_it_is_stored(context, listing, monkeypatch):
    def full_disk(session, found):
        raise OSError("No space left on device")

    files, seen = [leave(context.settings, tally(listing.scene_id, 4), days_ago=ago) for ago in (2, 1, 0)], {}
    with monkeypatch.context() as patch:
        patch.setattr(usage, "store_tallies", full_disk)
        for _ in range(2):
            collect_usage(context.settings, seen)
    assert [file.exists() for file in files] == [True, True, True]
    for _ in range(2):
        collect_usage(context.settings, seen)
    assert [file.exists() for file in files] == [False, True, True]
    assert total(context).calls == 12


def test_the_served_latency_is_the_live_versions(context, listing):
    scene = listing.scene_id
    count(context.settings, tally(scene, 1000, version=1, ms=900))
    assert served_latency(context, listing) is None
    count(context.settings, tally(scene, 90, version=2, ms=8), source="b")
    count(context.settings, tally(scene, 10, version=2, ms=80), days_ago=3)
    count(context.settings, tally(scene, 1000, version=2, ms=900), days_ago=30)
    found = served_latency(context, listing)
    assert (found.mean_ms, found.median_ms, found.p95_ms, found.p99_ms) == pytest.approx(
        (15.2, 5 + 5 * 50 / 90, 75, 95), abs=1e-3
    )


def test_a_percentile_beyond_the_last_band_is_that_bands_start(context, listing):
    count(context.settings, tally(listing.scene_id, 2, version=2, ms=60_000))
    found = served_latency(context, listing)
    assert (found.mean_ms, found.median_ms) == (60_000, 10_000)
