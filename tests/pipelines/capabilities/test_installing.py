"""What needs no Airflow. tests/flow/test_capabilities.py has a whole installation."""

import subprocess
import sys

import pytest

from noria_components.capabilities import job
from noria_core.database.tables import Training
from noria_core.errors import Conflict, NoriaError, NotFound, Refusal
from noria_core.nodes.head import enrol_head
from noria_pipelines.capabilities.catalogue import list_capabilities, show_capability
from noria_pipelines.capabilities.installing import install_capability, remove_capability
from noria_pipelines.capabilities.records import CapabilitySearch, Install
from noria_pipelines.datasets import uploads
from noria_pipelines.migrating.preparing import prepare
from noria_pipelines.runs import ledger
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.scenes.catalogue import describe_scene
from tests.listings import add_listing
from tests.outsiders import acme_installed


@pytest.fixture(scope="module", autouse=True)
def acme(tmp_path_factory):
    with acme_installed(tmp_path_factory.mktemp("acme")) as folder:
        yield folder


def test_the_list_is_searched_and_each_card_has_its_state(context, portal):
    found = list_capabilities(context, CapabilitySearch(q="SHOUTING")).items
    assert [(one.name, one.state, one.licence) for one in found] == [("shout", "available", "Apache-2.0")]
    waiting = list_capabilities(context, CapabilitySearch(state="needs your data", group="language")).items
    assert "moods" in [one.name for one in waiting]
    card = portal.owner.get("/api/v1/workspaces/default/capabilities/shout").json()
    assert (card["weights"], card["row"]["required"]) == (["loud/marks/ending.txt"], ["text"])


def test_a_template_makes_its_scene_once_and_is_not_removed(context):
    for _ in range(2):
        view = install_capability(context, "moods", Install())
    assert (view.state, view.scene, view.version) == ("needs your data", "moods", None)
    scene = describe_scene(context, "moods")
    assert (scene.kind, "Classes: glad, sad." in scene.description) == ("text-classification", True)
    with pytest.raises(Refusal, match="noria scenes delete moods"):
        remove_capability(context, "moods")


def test_every_template_makes_a_scene_of_its_kind(context):
    for card in list_capabilities(context, CapabilitySearch(state="needs your data")).items:
        view = install_capability(context, card.name, Install())
        assert describe_scene(context, view.scene).kind == view.kind
    assert describe_scene(context, "recommendation").kind == "recommendation"


def test_a_taken_code_and_wrong_weights_are_refused_before_any_work(context, tmp_path):
    add_listing(context, "shout")
    with pytest.raises(Conflict, match="Choose another with --code"):
        install_capability(context, "shout", Install())
    (tmp_path / "notes.txt").touch()
    with pytest.raises(Refusal, match=r"own lacks loud/marks/ending\.txt"):
        install_capability(
            context, "shout", Install(code="loud", upload=uploads.holding(context, tmp_path, "own"))
        )
    assert context.all(context.select(Training)) == []
    with pytest.raises(NotFound, match="is not installed"):
        remove_capability(context, "shout")


def test_a_failed_installation_shows_why_and_its_job_takes_the_uploaded_weights(context, acme):
    enrol_head(context.settings)
    for _ in range(2):
        upload = uploads.holding(context, acme / "mirror", "own")
        with pytest.raises(NoriaError, match="Airflow does not answer"):
            install_capability(context, "shout", Install(upload=upload))
    (training,) = context.all(context.select(Training))
    view = show_capability(context, "shout")
    assert (view.state, view.training, "Airflow" in view.failure) == ("failed", training.id, True)

    assert prepare(context, training.dag_run_id, {}).name == f"Installation {training.id}: shout"
    assert job.run(shard := ledger.job_shard(context, training)) == 0
    assert (shard.inputs / "source/own/acme").is_dir()
    assert outputs_of(context, training).manifest.capability.title == "Shouting"
    remove_capability(context, "shout")
    assert show_capability(context, "shout").state == "available"


def test_listing_the_cards_imports_no_numpy():
    script = """
import sys
from noria_components.capabilities.registry import cards
assert list(cards()) and "numpy" not in sys.modules
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
