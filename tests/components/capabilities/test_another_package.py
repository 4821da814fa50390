"""The frame, by way of capabilities that another package brings."""

import base64
import io
import json
import os
import shutil

import jsonschema
import pytest
from PIL import Image
from typer.testing import CliRunner

import noria
from noria.cli.main import build
from noria_components.capabilities import checks
from noria_components.capabilities.examples import made_up, tone
from noria_components.capabilities.folder import write_folder
from noria_components.capabilities.progress import as_batch
from noria_components.capabilities.records import Hub
from noria_components.capabilities.registry import card_named, cards
from noria_components.runtime import InputError, TooManyPixels, load_model
from noria_components.runtime.model import read_folder
from noria_core.environments.guests import GuestFailed
from noria_core.errors import NoriaError, Refusal
from noria_serving.pool.budget import group_of
from noria_serving.versions import Version
from tests.indexes import local_index
from tests.outsiders import acme_installed
from tests.serving.conftest import Gateway

pytestmark = pytest.mark.xdist_group("acme")
PICTURE = made_up("image")


@pytest.fixture(scope="module", autouse=True)
def root(tmp_path_factory):
    with acme_installed(tmp_path_factory.mktemp("acme")) as folder:
        for name in ("shout", "measure"):
            write_folder(card_named(name), folder / name)
        yield folder


@pytest.fixture(scope="module")
def served(root):
    gateway = Gateway(root)
    try:
        gateway.start()
        gateway.publish(shout=(1, {1: "shout"}), measure=(1, {1: "measure"}))
        yield gateway
    finally:
        gateway.stop()
        gateway.client.close()


def cli(*words):
    return CliRunner().invoke(build(["capabilities"]), list(map(str, words)), catch_exceptions=False).stdout


def pages(form, count):
    first, *others = (Image.new("RGB", (20 + number, 20)) for number in range(count))
    first.save(file := io.BytesIO(), form, save_all=True, append_images=others, resolution=200)
    return file.getvalue()


def widths(answer):
    return [box["xyxy"][2] for box in answer["boxes"]]


@pytest.mark.parametrize("name", ["shout", "measure"])
def test_the_shared_checks_pass(root, name):
    checks.check(card_named(name), root / name)


def test_the_shared_checks_fail_for_a_text_that_is_not_checked():
    class Loose(card_named("shout").row):
        text: str

    card = card_named("shout").model_copy(update={"row": Loose})
    with pytest.raises(AssertionError, match='"text" has no greatest length'):
        checks.check_card(card)
    with pytest.raises(AssertionError, match="is not refused"):
        checks.check_refusals(card)


def test_a_broken_card_hides_no_other_and_a_wrong_name_gets_the_closest():
    assert {"shout", "moods"} <= (names := {card.name for card in cards()})
    assert "broken" not in names
    with pytest.raises(NoriaError, match='"broken" cannot be imported'):
        card_named("broken")
    with pytest.raises(Refusal, match='Closest: "shout"'):
        card_named("shoutt")


def test_options_may_come_as_a_table_has_them(root):
    rows = [
        {"text": "a b c", "times": 2, "without": ["b"], "id": 7},
        {"text": "a b c", "times": "2", "without": '["b"]', "case": None},
        {"text": "a b c", "times": 2.0, "without": "b", "case": ""},
    ]
    assert [answer["text"] for answer in load_model(root / "shout").predict(rows)] == ["A C!!"] * 3


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({}, 'It has no "text"'),
        ({"text": " "}, 'The value of "text" is empty'),
        ({"text": "a", "times": 9}, 'The value of "times", 9, is wrong: Input should be less than or equal'),
        ({"text": "a", "without": ["b", ""]}, r'The value of "without\[1\]" is empty'),
        ({"text": "a", "without": "[b"}, 'The value of "without" is not JSON'),
        ({"text": "hush"}, "That cannot be shouted"),
    ],
)
def test_a_refusal_names_its_row_and_cause(root, row, message):
    with pytest.raises(InputError, match=f"^Row 2: {message}"):
        load_model(root / "shout").predict([{"text": "a"}, row])


def test_every_page_frame_and_second_reaches_the_adapter(root):
    rows = [
        {"file": pages("TIFF", 3), "others": PICTURE},
        {"file": pages("PDF", 2), "sound": tone(1.5), "video": made_up("video")},
    ]
    scan, pdf = load_model(root / "measure").predict(rows)
    assert widths(scan) == [20, 21, 22, 160]
    assert widths(pdf) == pytest.approx([20, 21], abs=1)
    assert [segment["end"] for segment in pdf["segments"]] == [0, 0.6, 1.5]


def test_a_long_file_is_sent_to_a_batch_which_takes_it_with_progress(root):
    model, row, shares = load_model(root / "measure"), {"file": pages("TIFF", 25)}, []
    with pytest.raises(TooManyPixels, match="Send it as a batch"):
        model.predict([row])
    with as_batch(shares.append):
        assert len(model.predict([row])[0]["boxes"]) == 25
    assert shares == [done / 25 for done in range(25)]


def test_weights_are_linked_and_outlast_their_folder(root, tmp_path):
    model = load_model(folder := shutil.copytree(root / "shout", tmp_path / "copy"))
    file = model.predictor.weights / "loud/marks/ending.txt"
    assert file.samefile(folder / "0-ending.txt")
    shutil.rmtree(folder)
    assert file.read_text() == "!"
    del model
    assert not file.exists()


def test_changed_weights_are_refused_and_no_graph_tool_takes_a_capability(root, tmp_path):
    with pytest.raises(Refusal, match="is only installed and called"):
        read_folder(root / "shout")
    (shutil.copytree(root / "shout", tmp_path / "copy") / "0-ending.txt").write_text("?")
    with pytest.raises(Refusal, match=r"0-ending\.txt does not match its checksum"):
        load_model(tmp_path / "copy")


def test_weights_come_from_a_chosen_folder_and_never_from_a_pickle(tmp_path):
    (own := tmp_path / "own/marks").mkdir(parents=True)
    (own / "pytorch_model.bin").write_bytes(b"\x80\x04.")
    words = ("capabilities", "install", "shout", "--from", own.parent, "--out", tmp_path / "model")
    with pytest.raises(Refusal, match=r"own lacks loud/marks/ending\.txt"):
        cli(*words)
    assert not (tmp_path / "model").exists()
    with pytest.raises(ValueError, match="is a pickle"):
        Hub(repository="acme/loud", files=("pytorch_model.bin",))
    (own / "ending.txt").write_text("?!")
    assert json.loads(cli(*words, "--json"))["name"] == "shout"
    assert load_model(tmp_path / "model").predict([{"text": "a"}])[0]["text"] == "A?!"
    with pytest.raises(Refusal, match="holds no capability that could be replaced"):
        cli(*words[:-1], own)


def test_noria_predict_takes_a_table_of_texts_and_a_folder_of_files(root, tmp_path):
    (tmp_path / "texts.csv").write_text("id,text,times\n007,a b,2\n008,c,\n")
    lines = cli("predict", root / "shout", tmp_path / "texts.csv", "--keep", "id").splitlines()
    assert [line.split(",")[:2] for line in lines] == [["id", "prediction"], ["007", "A B!!"], ["008", "C!"]]
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans/a.png").write_bytes(PICTURE)
    (tmp_path / "scans/broken.png").write_bytes(PICTURE[:40])
    (tmp_path / "scans/b.pdf").write_bytes(pages("PDF", 2))
    answers = map(
        json.loads, cli("predict", root / "measure", tmp_path / "scans", "--set", "label=x").splitlines()
    )
    labels = [(one["file"], [box["label"] for box in one["boxes"]]) for one in answers]
    assert labels == [("a.png", ["x"]), ("b.pdf", ["x", "x"])]


def test_a_missing_extra_is_built_and_a_guest_runs_the_adapter(tmp_path, monkeypatch):
    local_index(tmp_path, monkeypatch)
    manifest = write_folder(card_named("forest"), tmp_path / "model")
    assert manifest.environment.requirements == ("acorn==1",)
    assert group_of(Version("forest", 1, 1, tmp_path / "model")).startswith("alone")
    model = load_model(tmp_path / "model")
    fields, derived = model.predictor.stockist.derive("trees", {"name": "elm"})
    model.predictor.stockist.restock([(1, "trees", fields, derived, 0.0)], [], None)
    with pytest.raises(InputError, match="Row 1: That is no tree"):
        model.predict([{"text": "hush"}])
    with pytest.raises(GuestFailed, match='"forest" failed'):
        model.predict([{"text": "crash"}])
    (answer,) = model.predict([{"text": "a"}])
    assert answer["text"] == "rough oak oak elm"
    assert answer["process"] != os.getpid()


def test_its_measured_memory_chooses_its_lane(root):
    version = Version("shout", 1, 1, root / "shout")
    assert 32 < version.memory_mb < Version("measure", 2, 1, root / "measure").memory_mb - 200
    assert group_of(version) == "medium"


def test_a_form_has_several_files_and_options(served):
    parts = [("file", pages("TIFF", 1)), ("others", PICTURE), ("others", PICTURE), ("file", pages("TIFF", 2))]
    answers = served.predict("measure", files=parts, data={"label": "页"}).json()["predictions"]
    assert [widths(answer) for answer in answers] == [[20, 160, 160], [20, 21, 160, 160]]
    assert answers[0]["boxes"][0]["label"] == "页"


@pytest.mark.parametrize(
    ("parts", "status", "message"),
    [
        ([("file", b"")], 422, 'Row 1: The file in "file" is empty.'),
        ([("file", PICTURE), ("sound", tone(1, loudness=0))], 422, 'The file in "sound" is silent.'),
        ([("file", tone(1))], 422, "is not a whole PDF, or JPEG"),
        ([("photo", PICTURE)], 422, 'It has no "file".'),
        ([("file", PICTURE), ("label", b"\xff")], 422, "is not text in UTF-8"),
        ([("file", PICTURE)] * 3 + [("sound", tone(1))] * 2, 422, '3 of "file" and 2 of "sound"'),
        ([("file", PICTURE)] + [("others", PICTURE)] * 4, 413, "at most 3 items"),
        ([("file", PICTURE)] * 17, 413, "over the limit of 16"),
    ],
    ids=range(8),
)
def test_the_gateway_refuses_with_a_4xx(served, parts, status, message):
    answer = served.predict("measure", files=parts)
    assert (answer.status_code, message in answer.json()["detail"]) == (status, True), answer.text


def test_the_openapi_document_describes_what_is_taken_and_given(served):
    key = {"Authorization": "Bearer key-measure"}
    document = served.client.get("/v1/models/measure/openapi.json", headers=key).json()
    bodies = document["paths"]["/v1/models/measure/predict"]["post"]["requestBody"]["content"]
    request = bodies["application/json"]["example"]
    request["rows"][0]["others"] = [base64.b64encode(PICTURE).decode()]
    answer = served.predict("measure", request["rows"]).json()
    for name, body in (("Request", request), ("Answer", answer)):
        jsonschema.validate(body, document | {"$ref": f"#/components/schemas/{name}"})
    del answer["predictions"][0]["boxes"][1]["xyxy"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(answer, document | {"$ref": "#/components/schemas/Answer"})
    assert bodies["multipart/form-data"]["schema"]["required"] == ["file"]


def test_the_client_and_the_other_protocols_call_it(served, tmp_path):
    (file := tmp_path / "a.png").write_bytes(PICTURE)
    with noria.Model(f"{served.client.base_url}/v1/models/measure", "key-measure") as model:
        answers = model.predict([str(file), {"file": file, "others": [file]}])
    assert list(map(widths, answers)) == [[160], [160, 160]]
    key = {"Authorization": "Bearer key-shout"}
    records = {"dataframe_records": [{"text": "a", "times": 2}, {"text": "b"}]}
    answers = served.client.post("/v1/models/shout/invocations", json=records, headers=key).json()
    assert [one["prediction"] for one in answers["predictions"]] == ["A!!", "B!"]
    tensors = {"inputs": [{"name": "text", "shape": [1], "datatype": "BYTES", "data": ["a"]}]}
    text, whole = served.client.post("/v2/models/shout/infer", json=tensors, headers=key).json()["outputs"]
    assert text["data"] == [json.loads(whole["data"][0])["text"]] == ["A!"]
