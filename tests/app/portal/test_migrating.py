"""The pages for importing, inspecting and optimising, and for environments."""

import json
import re

import pytest

from noria.portal.pages.migrating import control
from noria_components.optimising.records import MIGRATION_FILE, Candidate, Figures, Ratios
from noria_components.signatures import Signature
from noria_core.database.tables import NamedEnvironment, Training
from noria_core.nodes.head import enrol_head
from noria_pipelines.migrating.records import stored_request
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.runs.watching import training_status
from tests.furniture import uploaded
from tests.graphs import graph, imported
from tests.listings import add_listing
from tests.migrated import add_migrated, age_network
from tests.people import person

HOSTILE = "<script>alert(1)</script>"
VERSIONS = "/w/default/models/churn/versions"


@pytest.fixture
def browser(portal, context, monkeypatch):
    """What its forms ask for is admitted and stored, and stays pending, since Airflow does not run."""
    enrol_head(context.settings)
    monkeypatch.setattr(control, "start_training", training_status)
    return portal.signed_in(person(context, "project-admin"))


@pytest.fixture
def versions(context):
    """An imported graph, and what was optimised from it."""
    listing = add_listing(context, versions=(1, 2))
    first = add_migrated(context, listing, 1)
    text = f'(float[N,2] x) => (float[N,2] y) {{ "{HOSTILE}" = Relu(x) y = Softmax("{HOSTILE}") }}'
    imported(outputs_of(context, first).model, graph(text), {"columns": ["a", "b"]}, classes=["no", "yes"])
    return first, add_migrated(context, listing, 2, source=first, misses=[HOSTILE])


def asked(context, answer):
    training = context.get(Training, int(answer.raise_for_status().headers["HX-Redirect"].rpartition("/")[2]))
    return stored_request(training.made, training.request)


def words(page):
    return " ".join(re.sub("<[^>]*>", " ", page.raise_for_status().text).split())


@pytest.mark.parametrize(
    ("form", "signature"),
    [
        ({"takes": "", "image.divisor": "255"}, None),
        ({"takes": "tensors", "gives": "raw"}, {"tensors": True, "gives": "raw"}),
        (
            {"takes": "image", "width": "8", "height": "6", "image.mean": "0.1, 0.2 0.3", "image.std": ""},
            {"image": {"size": [8, 6], "mean": [0.1, 0.2, 0.3]}},
        ),
        ({"takes": "video", "video.frames": "4"}, {"video": {"frames": 4}}),
        ({"takes": "audio", "audio.rate": "8000", "log_mel.bands": "40"}, {"audio": {"rate": 8000}}),
        (
            {"takes": "audio", "audio.rate": "8000", "log_mel.log": "db", "log_mel.bands": "40"},
            {"audio": {"rate": 8000, "log_mel": {"log": "db", "bands": 40}}},
        ),
        ({"takes": "text", "text.column": ""}, {"text": {}}),
        ({"takes": "declared", "signature": '{"columns": ["a"]}'}, {"columns": ["a"]}),
    ],
)
def test_the_import_form_declares_what_the_model_takes(browser, context, tmp_path, form, signature):
    upload = uploaded(context, age_network(tmp_path / "ages.onnx"))
    request = asked(
        context, browser.submit("/w/default/new-import", upload=upload, classes="a\nb, c", **form)
    )
    assert request.signature == (signature and Signature(**signature))
    assert (request.classes, request.publish) == (("a", "b, c"), False)


def test_a_wrong_declaration_is_named_and_starts_nothing(browser, context):
    for form, told in [
        ({"takes": "image", "width": "8"}, "both the width and the height"),
        ({"takes": "image", "image.std": "0"}, "std"),
        ({"takes": "audio"}, "rate"),
        ({"takes": "declared", "signature": "{"}, "not valid JSON"),
        ({"takes": "declared", "signature": "[]"}, "one JSON object"),
    ]:
        answer = browser.submit("/w/default/new-import", upload="x", **form)
        assert (answer.status_code, told in answer.text) == (422, True), form
    assert context.all(context.select(Training)) == []


def test_the_forms_of_a_version_optimise_it_and_cut_it(browser, context, versions):
    form = {"methods": ["fuse", "int8"], "max_loss": "0", "max_size_mb": "", "rollout": "true"}
    request = asked(context, browser.submit(f"{VERSIONS}/1/optimise", **form))
    assert (request.version, request.methods, request.max_loss) == (1, ("fuse", "int8"), 0)
    assert request.publish
    request = asked(context, browser.submit(f"{VERSIONS}/1/cut", cut=[HOSTILE], name=""))
    assert (request.cut, request.only_cuts, request.name) == ((HOSTILE,), True, "churn-cut")
    assert "at least one output" in browser.submit(f"{VERSIONS}/1/cut").text


def test_the_report_sets_the_result_beside_its_source(browser, context, versions):
    outputs = outputs_of(context, versions[1])
    changes = {
        "agreement": 0.99999,
        "result": Figures(runs_on="openvino", size_bytes=2_500_000, latency_ms=0.5),
        "source": Figures(runs_on="cpu", size_bytes=10_000_000, latency_ms=2),
        "ratios": Ratios(latency=4, size=4),
        "candidates": (
            Candidate(methods=("prune",), name="prune 50%", outcome="misses", reason="Too slow."),
        ),
    }
    (outputs.folder / MIGRATION_FILE).write_text(outputs.report.model_copy(update=changes).model_dump_json())
    page = words(browser.get(f"{VERSIONS}/2"))
    for text in (
        "Optimised from churn v1",
        "Same answer 99.99%",
        "Latency of one row 2.000 ms 0.5000 ms 4×",
        "Size 10.0 MB 2.5 MB 4×",
        "Energy for one row not measured not measured",
        "prune 50% Too slow. Misses a limit",
        "It has no scores",
    ):
        assert text in page
    assert f'href="{VERSIONS}/2"' in browser.get(f"{VERSIONS}/1").text.partition("Made from this version")[2]


def test_only_a_graph_is_offered_for_cutting(browser, versions):
    page = browser.get(f"{VERSIONS}/1/inspect")
    assert "cpu runs every operator" in words(page)
    assert "y float32 [N, 2]" in words(page)
    assert page.text.count('name="cut"') == 2
    assert 'name="cut"' not in browser.get(f"{VERSIONS}/2/inspect").raise_for_status().text
    assert "no provider" in browser.get(f"{VERSIONS}/1/inspect?target=npu").text


def test_every_page_of_such_a_version_renders_and_keeps_text_as_text(browser, context, versions):
    context.update(versions[0], source=versions[0].source | {"file": HOSTILE, "sha256": "0" * 64})
    urls = [f"{VERSIONS}/{n}{page}" for n in (1, 2) for page in ("", "/inspect", "/optimise", "/export")]
    inside = ["", "trainings", "services/churn", "serving", *(f"trainings/{one.id}" for one in versions)]
    inside += [f"scenes/churn{tab}" for tab in ("", "/lineage?version=1", "/gate", "/monitor", "/loop")]
    for url in (*urls, *(f"/w/default/{page}" for page in inside)):
        assert HOSTILE not in browser.get(url).raise_for_status().text, url


def test_an_environment_is_listed_offered_and_deleted(browser, context):
    pinned = {"asked": ["six"], "pins": ["six==1.17.0"], "standalone": True}
    context.add(NamedEnvironment(code="old", created_by="admin", **pinned))
    assert "six==1.17.0" in browser.get("/w/default/environments").text
    for page in ("new-job", "new-import"):
        assert "<option>old</option>" in browser.get(f"/w/default/{page}").text
    assert "names no package" in browser.submit("/w/default/environments", name="a", requirements="# no").text
    browser.submit("/w/default/environments/old/delete").raise_for_status()
    assert context.all(context.select(NamedEnvironment)) == []


def test_a_version_names_the_environment_that_serves_it(browser, context, versions):
    assert "in the environment" not in words(browser.get(f"{VERSIONS}/1"))
    file = outputs_of(context, versions[0]).model / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"environment": {"name": "old"}}))
    assert "in the environment “old”" in words(browser.get(f"{VERSIONS}/1"))
