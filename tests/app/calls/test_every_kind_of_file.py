"""For images and sounds too, every way to ask gives what `noria predict` prints."""

import base64
import json
import struct

import jsonschema
import numpy as np
import pandas as pd
import pytest

import noria
from noria.cli.local import predict
from noria.snippets import snippets_of
from noria_components.answer_fields import records_of
from noria_components.kinds.media import media_kind
from noria_core.extensions import extension_names
from noria_pipelines.market import calling, cards
from noria_pipelines.market.listings import describe_listing, get_listing, live_folder
from tests.app.calls.offered import keyed
from tests.app.calls.test_trying import Consumer
from tests.embedded import wav
from tests.file_models import BLUE, FILES, KINDS, RED, add_file_model, files_for, rows_for
from tests.furniture import zipped
from tests.people import new_workspace, person

EXPECTED = {
    "objects": [
        [],
        [{"label": BLUE, "score": 0.75, "xyxy": [0, 50, 50, 100]}],
        [
            {"label": RED, "score": 0.9, "xyxy": [50, 50, 100, 100]},
            {"label": RED, "score": 0.25, "xyxy": [0, 0, 25, 25]},
        ],
    ],
    "lines": ["=", "=蓝", "=红"],
    "pages": ["", "=蓝\n=蓝", "=红\n=红"],
    "pitches": ["low", "high"],
}


class Offered:
    def __init__(self, gateway, context, name):
        self.endpoint, self.key = keyed(context, name)
        self._client, self.folder = gateway.client, live_folder(context, get_listing(context, name))

    def call(self, route="predict", method="POST", headers=None, **body):
        url = self.endpoint.replace("/predict", f"/{route}").replace(
            "/v1/", "/v2/" if route == "infer" else "/v1/"
        )
        return self._client.request(
            method, url, headers={"Authorization": f"Bearer {self.key}"} | (headers or {}), **body
        )

    def infer(self, contents):
        """With the files as a binary tensor."""
        data = b"".join(struct.pack("<I", len(one)) + one for one in contents)
        tensor = {"name": "file", "shape": [len(contents)], "datatype": "BYTES"}
        head = json.dumps({"inputs": [tensor | {"parameters": {"binary_data_size": len(data)}}]}).encode()
        return self.call(
            "infer", content=head + data, headers={"Inference-Header-Content-Length": str(len(head))}
        )


@pytest.fixture(scope="module")
def workspace(installation):
    context = new_workspace(installation[1].settings)
    for name in KINDS:
        add_file_model(context, name)
    return context


@pytest.fixture(scope="module")
def offered(installation, workspace):
    return {name: Offered(installation[0], workspace, name) for name in KINDS}


def test_every_kind_for_files_is_among_these():
    assert set(filter(media_kind, extension_names("kinds"))) <= {*KINDS.values(), "image-classification"}


@pytest.mark.parametrize("name", KINDS)
def test_served_answers_equal_noria_predict(offered, name, tmp_path, capsys):
    model, files, rows = offered[name], files_for(name), rows_for(name)
    for file, content in files.items():
        (tmp_path / file).write_bytes(content)
    predict(model=str(model.folder), data=tmp_path)
    printed = [json.loads(text) for text in capsys.readouterr().out.splitlines()]
    assert [answer.pop("file") for answer in printed] == list(files)
    fields, classes = list(printed[0]), printed[0].get("probabilities", ())
    assert [answer[fields[0]] for answer in printed] == EXPECTED[name]

    client, paths = noria.Model(model.endpoint, model.key), [str(tmp_path / file) for file in files]
    assert model.call(json={"rows": rows}).json()["predictions"] == printed
    assert model.call(files=[("file", one) for one in files.items()]).json()["predictions"] == printed
    assert client.predict(paths) == printed
    records = records_of(printed, fields, classes)
    assert model.call("invocations", json={"dataframe_records": rows}).json()["predictions"] == records
    assert client.predict(pd.DataFrame({"file": paths})).to_dict("records") == records
    for output in model.infer(list(files.values())).json()["outputs"]:
        cells = [answer[output["name"]] for answer in printed]
        if output["name"] == "probabilities":
            cells = [share for shares in cells for share in shares.values()]
        assert (
            list(map(json.loads, output["data"])) if output["name"] == "boxes" else output["data"]
        ) == cells
        assert (output["datatype"] == "BYTES") == isinstance(output["data"][0], str)


@pytest.mark.parametrize("name", KINDS)
def test_the_example_and_real_answers_fit_the_openapi_document(offered, workspace, name):
    document = offered[name].call("openapi.json", "GET").json()
    verified, answer = (
        calling.verify(workspace, name),
        offered[name].call(json={"rows": rows_for(name)}).json(),
    )
    for schema, body in (("Request", verified.request), ("Answer", verified.answer), ("Answer", answer)):
        jsonschema.validate(body, document | {"$ref": f"#/components/schemas/{schema}"})
    declared, last = document["components"]["schemas"]["Prediction"]["properties"], answer["predictions"][-1]
    assert last.keys() == declared.keys()
    assert all(box.keys() == declared["boxes"]["items"]["properties"].keys() for box in last.get("boxes", ()))
    assert "multipart/form-data" in json.dumps(document)


def test_a_request_holds_few_images_to_search_and_the_client_sends_the_rest_later(offered, workspace):
    model, rows = offered["objects"], rows_for("objects") * 6
    refused = model.call(json={"rows": rows})
    assert (refused.status_code, "limit of 16" in refused.text) == (413, True)
    client = noria.Model(model.endpoint, model.key)
    assert client.describe()["limits"]["rows"] == cards.card_of(workspace, "objects").limits.rows == 16
    assert [answer["boxes"] for answer in client.predict(rows)] == EXPECTED["objects"] * 6


def test_an_accounts_client_gets_a_column_for_each_class(portal_url, workspace, tmp_path):
    client = noria.Client(
        portal_url, person(workspace, "consumer").token, workspace.workspace, progress=False
    )
    found = client.predict("pitches", zipped(tmp_path / "a.zip", FILES["audio"]))
    assert list(found) == ["file", "prediction", "probability:high", "probability:low"]
    assert found.iloc[:, :2].to_numpy().tolist() == [["low.wav", "low"], ["高.wav", "high"]]


def test_a_reader_of_pages_is_given_room_to_work(gateway, offered, workspace):
    versions = {name: gateway.status().models[f"{workspace.workspace}.{name}"].versions[1] for name in KINDS}
    assert [name for name, version in versions.items() if version.memory_mb > 600] == ["pages"]


def test_sounds_are_refused_with_their_cause(offered):
    def sent(*contents):
        answer = offered["pitches"].call(files=[("file", ("a.wav", one)) for one in contents])
        return f"{answer.status_code} {answer.json()['detail']}"

    assert sent(*[wav(np.zeros(29_000), rate=100)] * 13).startswith("413 The sounds last over 3,600 s")
    assert "longer than 300 s" in sent(wav(np.zeros(31_000), rate=100))
    assert sent(FILES["audio"]["low.wav"], FILES["image"]["blue.png"]).startswith("422 Row 2")


def test_a_sound_whose_bytes_are_all_ascii_is_not_taken_for_base64(offered):
    quiet = wav(np.zeros(2048), rate=8192)
    assert quiet.isascii()
    as_file, as_text = (offered["pitches"].infer([one]).json() for one in (quiet, base64.b64encode(quiet)))
    assert as_file["outputs"] == as_text["outputs"]


def test_a_shadow_agrees_while_its_sure_boxes_stay_near(gateway, context):
    listing = add_file_model(context, "objects", versions=(1, 2, 3))
    for shadow, agreed in ((2, 3), (1, 2)):
        listing = context.update(listing, traffic={"shadow": shadow})
        Offered(gateway, context, "objects").call(json={"rows": rows_for("objects")}).raise_for_status()
        name = f"{context.workspace}.objects"
        gateway.wait_until(lambda name=name: gateway.status().models[name].shadow.rows == 3)
        assert gateway.status().models[name].shadow.agreed == agreed


def test_each_is_tried_and_drawn(portal, workspace):
    def tried(name):
        consumer = Consumer(portal, workspace, name)
        assert consumer.browser.get(consumer.page.removesuffix("/try")).status_code == 200
        return consumer.uploads(list(files_for(name).values())[-1]).text

    objects, pages, lines = map(tried, ("objects", "pages", "lines"))
    assert (objects.count('<g class="colour-0">'), objects.count('<g class="colour-0 doubtful">')) == (1, 1)
    assert RED not in objects
    assert (pages.count("<title>=红</title>"), '"passage">=红\n=红<' in pages) == (2, True)
    assert ('"passage">=红<' in lines, "Confidence" in lines, "Anomaly" in lines) == (True, True, False)


def test_a_card_says_what_holds_for_its_kind(workspace):
    found = {name: cards.card_of(workspace, name) for name in KINDS}
    for words, names in {
        "timm/tiny, whose licence (mit)": ["objects"],
        "under 0.50 are doubtful": ["objects"],
        "one line of text": ["lines"],
        "row by row": ["pages"],
        "a whole sound": ["pitches"],
        "anomaly": [],
    }.items():
        assert [name for name, card in found.items() if words in " ".join(card.caveats)] == names
    snippets = snippets_of(describe_listing(workspace, "pitches"), found["pitches"].interface)
    assert snippets.curl_file.endswith("file=@sound.wav")
