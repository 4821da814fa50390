import ast
import html
import json
import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from noria.cli.card import show_card
from noria_components.training.records import Diagnostics
from noria_components.training.unsupervised_records import ClusterProfile, Trait
from noria_core.database.tables import Dataset, DatasetVersion
from noria_pipelines.market import cards
from noria_pipelines.runs import ledger
from tests.app.calls.conftest import MOST_ROWS
from tests.app.calls.offered import add_awkward, add_colours, add_training, change_manifest, keyed
from tests.furniture import picture
from tests.listings import add_listing
from tests.people import new_workspace, person
from tests.serving.models import PLAN
from tests.tallies import count, tally


def card_of(caller, context, code="churn", **query):
    return caller.get(f"/api/v1/workspaces/{context.workspace}/listings/{code}/card", params=query)


def on_the_page(portal, context, code):
    page = portal.signed_in(person(context, "consumer")).get(f"/w/{context.workspace}/services/{code}")
    return list(map(html.unescape, re.findall(r"<pre>(.*?)</pre>", page.text, re.DOTALL)))


def pasted(snippet, key, folder):
    """The predictions that it prints. The standard library's snippet gets no installed package."""
    python = [sys.executable, *([] if "import noria" in snippet else ["-S"])]
    done = subprocess.run(
        ["sh"] if snippet.startswith("curl") else python,
        input=snippet,
        env={"PATH": os.environ["PATH"], "NORIA_API_KEY": key},
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, "")
    return (
        json.loads(done.stdout)["predictions"]
        if snippet.startswith("curl")
        else ast.literal_eval(done.stdout)
    )


def test_the_card_of_a_clustering_says_what_its_labels_stand_for(portal, context, capsys):
    training = add_training(context, add_listing(context), 1)
    trait = Trait(column="<i>gb", inside=40, overall=10)
    found = Diagnostics(
        importance={}, clusters=[ClusterProfile(label="1", rows=9, share=0.3, traits=[trait])]
    )
    (ledger.job_shard(context, training).outputs / "diagnostics.json").write_text(found.model_dump_json())
    show_card(card_of(portal.owner, context).json())
    assert "1: 9 rows (30%). <i>gb: 40 (10)" in capsys.readouterr().out
    assert "&lt;i&gt;gb: 40 (10)" in portal.owner.get(f"/w/{context.workspace}/services/churn").text


def test_the_card_tells_of_data_scores_limits_latency_and_versions(portal, context, capsys):
    listing = add_listing(context, versions=(1, 2), traffic={"canary": {"1": 10}, "aliases": {"old": 1}})
    for version in (1, 2):
        add_training(context, listing, version)
    count(context.settings, tally(listing.scene_id, 5, version=2, ms=3), source=context.workspace)
    card = card_of(portal.owner, context).json()

    assert card["data"] == {"train_rows": 1234, "test_rows": 45, "unlabelled_rows": 7}
    assert card["metrics"][1] == {"name": "accuracy", "value": 0.8, "baseline": 0.4}
    assert card["class_scores"][1:] == [
        {"label": "007", "rows": 20, "precision": 0.8, "recall": 0.4},
        {"label": "1.0", "rows": 5, "precision": None, "recall": 0},
    ]
    assert card["caveats"][:4] == [
        "It does no better than a trivial baseline on its test rows.",
        "The test split has only 45 of the rows, so its scores are rough.",
        'It finds only 40% of the class "007".',
        'The class "1.0" was tested on under 10 rows.',
    ]
    assert (card["limits"]["rows"], card["latency"]["mean_ms"]) == (MOST_ROWS, pytest.approx(3))
    assert [(one["version"], one["aliases"], one["share"]) for one in card["versions"]] == [
        (2, ["live", "latest"], 90),
        (1, ["old"], 10),
    ]
    show_card(card)
    printed = capsys.readouterr().out
    assert "accuracy 0.8 (trivial baseline 0.4)" in printed
    assert card["snippets"]["curl"] in printed

    old = card_of(portal.owner, context, version="old").json()
    assert (old["version"], old["metrics"][0]["value"], old["latency"]) == (1, 0.25, None)
    assert old["snippets"]["endpoint"].endswith("/versions/1/predict")
    absent = card_of(portal.owner, context, version=9)
    assert (absent.status_code, absent.json()["detail"].partition(": ")[2]) == (
        404,
        "1, 2, live, latest, old.",
    )


def test_an_outsider_sees_no_dataset_person_path_rare_category_or_private_page(portal, context):
    listing, outside = add_listing(context, visibility="public"), new_workspace(context.settings)
    empty = {"read_options": {}, "goal": {}, "columns": [], "key_columns": []}
    dataset = context.add(Dataset(code="secret-ledger", name="Ledger", created_by="its-trainer", **empty))
    stored = {"digest": "", "revision": "", "source": "", "rows": 1286, "labelled": 1279, "created_by": ""}
    data = context.add(DatasetVersion(dataset_id=dataset.id, number=1, **stored))
    add_training(context, listing, 1, ingested_id=data.id)
    change_manifest(context, listing, choices={PLAN: ["1", "2"]})
    private = re.compile(
        r"secret-ledger|its-trainer|/srv/private|\"03\"|/(scenes|models|datasets)/churn(?!/predict)"
    )

    for where, code, role, sees in (
        (context, "churn", "developer", True),
        (context, "churn", "consumer", False),
        (outside, f"{context.workspace}.churn", "workspace-admin", False),
    ):
        visitor, url = person(where, role), f"/w/{where.workspace}/services/{code}"
        card, page = card_of(portal.calling(visitor.token), where, code), portal.signed_in(visitor).get(url)
        assert card.json()["data"]["train_rows"] == 1234
        assert "1,234" in page.text
        assert [bool(private.search(one.text)) for one in (card, page)] == [sees, sees]
        form = portal.signed_in(visitor).get(f"{url}/try").text
        assert ('<option value="2">' in form, private.search(form)) == (True, None)

    context.update(listing, visibility="private")
    assert card_of(portal.owner, outside, f"{context.workspace}.churn").status_code == 404


def test_the_snippets_run_as_pasted_whatever_the_columns_hold(portal, context, tmp_path):
    add_awkward(context)
    endpoint, key = keyed(context, "awkward")
    address, *snippets = on_the_page(portal, context, "awkward")
    assert address == endpoint
    assert all(line.isprintable() for snippet in snippets for line in snippet.split("\n"))
    assert [pasted(snippet, key, tmp_path) for snippet in snippets] == [[{"value": 7}]] * 3
    assert set(snippets) < set(card_of(portal.owner, context, "awkward").json()["snippets"].values())


def test_the_snippets_of_an_image_model_run_as_pasted(portal, context, tmp_path):
    add_colours(context)
    _, key = keyed(context, "colours")
    (tmp_path / "photo.jpg").write_bytes(picture("red"))
    _, *snippets = on_the_page(portal, context, "colours")
    reds = [pasted(snippet, key, tmp_path)[0]["probabilities"]["red"] for snippet in snippets]
    assert reds == pytest.approx([0.5, 0.9276, 0.5, 0.5], abs=1e-3)


def test_a_model_to_download_has_a_card_and_no_form(portal, context):
    add_listing(context, type="sdk")
    browser, url = portal.signed_in(person(context, "consumer")), f"/w/{context.workspace}/services/churn"
    assert "churn-v1" in browser.get(url).text
    assert card_of(portal.owner, context).json()["snippets"]["curl"] is None
    assert browser.get(f"{url}/try").status_code == 409


def test_the_card_of_a_model_with_an_encoder_has_the_gateways_lower_limit_on_rows(context):
    add_listing(context)
    add_colours(context)
    roomy = replace(context, settings=context.settings.model_copy(update={"gateway_max_rows": 5000}))
    assert [cards.card_of(roomy, code).limits.rows for code in ("churn", "colours")] == [5000, 1000]
