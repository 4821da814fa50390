"""A version that came without data, wherever a trained one is used."""

import pytest
from sqlalchemy import delete
from typer.testing import CliRunner

from noria.cli.main import build
from noria_core.context import Context
from noria_core.database.tables import Training, Window
from noria_core.errors import Conflict, Forbidden, NotFound
from noria_core.nodes.head import enrol_head
from noria_core.secrets import load_secrets
from noria_core.states import Move
from noria_pipelines.batches.admission import admit
from noria_pipelines.batches.records import BatchRequest
from noria_pipelines.lineage.backward import trace_version
from noria_pipelines.lineage.reproduction import reproduce
from noria_pipelines.loop.control import change_loop
from noria_pipelines.loop.records import LoopSettings
from noria_pipelines.market.cards import card_of
from noria_pipelines.migrating.reading import migration_report
from noria_pipelines.models.versions import describe_version
from noria_pipelines.monitoring.monitors import describe_monitor, start_monitor
from noria_pipelines.monitoring.records import Watch
from noria_pipelines.runs import ledger
from noria_pipelines.runs.control import Again, train_again
from tests.challengers import add_version
from tests.furniture import add_dataset
from tests.listings import add_listing
from tests.migrated import add_migrated
from tests.monitored import call, look, members
from tests.people import person
from tests.samples import saved
from tests.serving.models import AGE


@pytest.fixture
def listing(context):
    """Version 2 is live, and was optimised from the import that is version 1."""
    listing = add_listing(context, versions=(1, 2))
    add_migrated(context, listing, 2, source=add_migrated(context, listing, 1))
    return listing


def test_it_is_described_and_traced_both_ways_and_outlasts_its_source(context, listing):
    first, second = (describe_version(context, "churn", number) for number in (1, 2))
    assert (first.made, first.result, first.data, first.source.file) == ("imported", None, None, "a.onnx")
    assert (second.source.version, second.source.training, second.report.name) == (1, first.id, "fuse")
    assert Move.TRAIN_AGAIN not in first.moves
    assert [one.version for one in trace_version(context, "churn", 1).derived] == [2]
    card = card_of(context, "churn")
    assert (card.metrics, card.origin) == ((), None)
    assert "it has no scores" in card.caveats[-1]

    with context.writing() as session:
        session.execute(delete(Training).filter_by(id=first.id))
    source = trace_version(context, "churn", 2).training.source
    assert (source.model, source.version, source.training) == ("churn", 1, None)


def test_what_needs_a_training_says_so(context, listing):
    with pytest.raises(Conflict, match="none to repeat"):
        reproduce(context, "churn", 2)
    with pytest.raises(Conflict, match="came without labelled data"):
        change_loop(context, "churn", LoopSettings(mode="ask"))
    with pytest.raises(Conflict, match="searched for no model"):
        train_again(context, str(describe_version(context, "churn", 1).id), Again())
    add_version(context, listing.scene_id, 3)
    with pytest.raises(NotFound, match="neither imported nor optimised"):
        migration_report(context, "churn", 3)


def test_a_cut_of_a_trained_version_is_not_retrained(context):
    listing = add_listing(context, versions=(1, 2))
    cut = add_migrated(
        context, listing, 2, source=context.update(add_migrated(context, listing, 1), made="trained")
    )
    assert not ledger.is_bare(context, context.get(Training, cut.id))
    context.update(listing.scene, kind="custom")
    with pytest.raises(Conflict, match="came without labelled data"):
        change_loop(context, "churn", LoopSettings(mode="ask"))


def test_it_reads_a_sensitive_column_in_a_batch_only_for_who_may_reveal_it(
    context, portal, listing, tmp_path
):
    enrol_head(context.settings)
    add_dataset(context, saved(members(30), tmp_path / "a.csv"), "rows", target=None, sensitive=[AGE])
    request = BatchRequest(model="churn", dataset="rows")
    admin, developer = (
        Context(context.settings, person(context, role).username) for role in ("project-admin", "developer")
    )
    assert admit(admin, request).version == 2
    with pytest.raises(Forbidden, match="could repeat it in its answers"):
        admit(developer, request)


def test_its_monitor_compares_with_its_first_window(context, listing):
    enrol_head(context.settings)
    start_monitor(context, "churn", Watch(window=100))
    for frame in (members(200), members(100, seed=1, ages=(70, 90))):
        call(context, listing.scene, frame)
        look(context, listing.scene)
    assert describe_monitor(context, "churn").failure is None
    windows = context.all(context.select(Window).order_by(Window.id))
    drifted = [{one["name"] for one in window.findings["shifts"] if one["drifted"]} for window in windows]
    assert (drifted[:2], AGE in drifted[2]) == ([set(), set()], True)


def test_the_commands_show_it(context, listing, portal_url, monkeypatch):
    monkeypatch.setenv("NORIA_URL", portal_url)
    monkeypatch.setenv("NORIA_TOKEN", load_secrets(context.settings.paths).api_token)

    def printed(*words):
        return CliRunner().invoke(build(words), words, catch_exceptions=False).stdout

    assert "optimised" in printed("models", "versions", "churn")
    assert "mlflow_url" in printed("models", "show", "churn", "1")
    assert "trees.txt" in printed("models", "inspect", "churn")
    assert '"name": "import"' in printed("models", "report", "churn", "1", "--json")
    assert "churn v2" in printed("lineage", "version", "churn", "1")
