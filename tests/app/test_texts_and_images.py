"""Texts, images and sounds, from the command line to every way of serving. Each is trained only once."""

import base64
import csv
import json
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from noria.cli.auditing import audit
from noria.cli.local import predict
from noria_components.runtime import InputError, load_model
from noria_core.extensions import extension_names
from noria_core.nodes.head import enrol_head
from noria_pipelines.market.listings import live_folder
from noria_pipelines.packaging.pyfunc import save_pyfunc
from tests.embedded import PATTERNS, TOPICS, messages, picture, save_beeps, save_pictures
from tests.furniture import add_dataset, uploaded
from tests.listings import add_listing
from tests.pipelines.batches.conftest import finished, prepared
from tests.pipelines.packaging.conftest import HIDE_NORIA
from tests.samples import AGE, TARGET, customers, saved
from tests.serving.conftest import Gateway
from tests.serving.models import write_model

TEXT = ("--target", "topic", "--kind", "text-classification")
NEW = [picture(pattern, 99) for pattern in PATTERNS]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    messages().to_csv(folder / "messages.csv", index=False)
    (save_pictures(folder / "pictures") / "noise/broken.png").write_bytes(NEW[0][:60])
    shutil.make_archive(folder / "pictures", "zip", folder / "pictures")
    return folder


def train(noria, data, out, *options):
    result = noria("train", data, *options, "--out", out, "--budget", 2, "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["metrics"]["accuracy"] == 1
    return out


@pytest.fixture(scope="module")
def texts(noria, folder):
    return train(noria, folder / "messages.csv", folder / "texts", *TEXT, "--algorithm", "combined")


@pytest.fixture(scope="module")
def images(noria, folder):
    return train(noria, folder / "pictures.zip", folder / "images")


@pytest.fixture(scope="module")
def sounds(noria, folder):
    return train(noria, save_beeps(folder / "beeps"), folder / "sounds")


@pytest.fixture(scope="module")
def models(noria, folder, texts, images, sounds):
    """A trained model of each kind, and a file to ask it about."""
    table = saved(customers(), folder / "customers.csv")
    for name, target in (("classes", TARGET), ("ages", AGE)):
        assert (
            noria("train", table, "--target", target, "--out", folder / name, "--budget", 1).returncode == 0
        )
    return {
        "table-classification": (folder / "classes", table),
        "table-regression": (folder / "ages", table),
        "text-classification": (texts, saved(messages()[::9], folder / "some-messages.csv")),
        "image-classification": (images, save_pictures(folder / "new-pictures", each=4)),
        "audio-classification": (sounds, save_beeps(folder / "new-beeps", each=2)),
    }


@pytest.fixture(scope="module")
def gateway(folder, models):
    gateway = Gateway(folder / "home")
    table = write_model(folder / "table")
    gateway.write(**{model.name: (1, {1: str(model)}) for model in (table, *dict(models.values()))})
    try:
        gateway.start()
        yield gateway
    finally:
        gateway.stop()
        gateway.client.close()


def encoded(content):
    return {"file": base64.b64encode(content).decode()}


def answer_in(line):
    label = line.pop("prediction")
    shares = {name.removeprefix("probability:"): float(share) for name, share in line.items()}
    return (
        {"value": float(label), **shares} if "lower" in shares else {"label": label, "probabilities": shares}
    )


def labels_of(answer):
    return tuple(one["label"] for one in answer.raise_for_status().json()["predictions"])


def test_new_texts_get_their_classes_as_typed(noria, texts, tmp_path):
    (tmp_path / "new.csv").write_text(
        "id,message\n01,my wallet and card are gone\n02,any snow?\n03,a burger\n"
    )
    header, *lines = csv.reader(
        noria("predict", texts, tmp_path / "new.csv", "--keep", "id").stdout.splitlines()
    )
    assert header == ["id", "prediction", *(f"probability:{topic}" for topic in TOPICS)]
    assert [line[:2] for line in lines] == [["01", "007"], ["02", "NA"], ["03", "food"]]


def test_any_text_gets_the_same_answer_alone_as_in_a_batch(texts):
    model = load_model(texts)
    rows = [{"message": text} for text in ("rain", "", None, 7, "你好 😀\ud800", "word " * 50_000)]
    assert model.predict(rows) == [model.predict([row])[0] for row in rows]


def test_images_are_counted_and_the_broken_one_is_named(noria, folder):
    check = json.loads(noria("data", "check", folder / "pictures.zip", "--json").stdout)
    assert (check["kind"], check["rows"]) == ("image-classification", 50)
    assert check["classes"] == dict.fromkeys(PATTERNS, 25)
    assert "broken.png" in str(check["problems"])


def test_images_are_answered_as_json_lines(noria, images, tmp_path):
    for name, content in zip(("a.PNG", "b.png", "c.png"), (*NEW, b"not an image"), strict=True):
        (tmp_path / name).write_bytes(content)
    result = noria("predict", images, tmp_path)
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(one["file"], one["label"]) for one in answers] == [("a.PNG", "noise"), ("b.png", "stripes")]
    assert "c.png" in result.stderr


@pytest.mark.parametrize(("kind", "file"), [("text", "messages.csv"), ("image", "pictures.zip")])
def test_a_batch_gives_what_predict_prints_for_a_file_and_for_its_dataset(
    context, request, capsys, folder, kind, file
):
    enrol_head(context.settings)
    model = live_folder(context, add_listing(context, kind=f"{kind}-classification"))
    shutil.copytree(request.getfixturevalue(f"{kind}s"), model, dirs_exist_ok=True)
    capsys.readouterr()
    predict(model=str(model), data=folder / file)
    printed = capsys.readouterr().out
    add_dataset(context, folder / file, "rows", target=None)
    for source in ({"upload": uploaded(context, folder / file)}, {"dataset": "rows"}):
        assert finished(context, prepared(context, **source)) == printed


def test_a_string_is_never_opened_as_a_path(images, folder):
    with pytest.raises(InputError, match="not an image in base64"):
        load_model(images).predict([{"file": str(folder / "pictures/noise/1.png")}])


def test_the_gateway_takes_texts_and_images_in_json_and_images_in_a_form(gateway):
    assert labels_of(gateway.predict("texts", [{"message": "a slice of cake"}])) == ("food",)
    in_json = gateway.predict("images", map(encoded, NEW))
    in_form = gateway.predict("images", files=[("file", (f"{n}.png", one)) for n, one in enumerate(NEW)])
    assert labels_of(in_form) == PATTERNS
    assert in_form.json()["predictions"] == in_json.json()["predictions"]
    described = gateway.client.get("/v1/models/images", headers=gateway.operator).json()
    assert described["inputs"] == [{"name": "file", "type": "image"}]
    assert gateway.predict("images", described["example"]["rows"]).is_success


@pytest.mark.parametrize(
    "kind", [name for name in extension_names("kinds") if name.endswith(("classification", "regression"))]
)
def test_served_answers_equal_those_of_noria_predict(noria, gateway, models, kind):
    model, data = models[kind]
    assert json.loads((model / "manifest.json").read_bytes())["kind"] == kind
    intervals = ["--intervals"] if kind == "table-regression" else []
    printed = noria("predict", model, data, *intervals).stdout.splitlines()
    if data.is_dir():
        expected = list(map(json.loads, printed))
        rows = [encoded((data / line.pop("file")).read_bytes()) for line in expected]
    else:
        expected = list(map(answer_in, csv.DictReader(printed)))
        rows = list(csv.DictReader(data.read_text("utf-8").splitlines()))
    with ThreadPoolExecutor(8) as threads:
        alone = [
            one.json()["predictions"][0]
            for one in threads.map(lambda row: gateway.predict(model.name, [row]), rows)
        ]
    assert gateway.predict(model.name, rows).json()["predictions"] == alone == expected != []


def test_a_request_holds_fewer_texts_than_rows_of_a_table(gateway):
    refused = gateway.predict("texts", [{"message": "x"}] * 1001)
    assert (refused.status_code, "limit of 1,000" in refused.json()["detail"]) == (413, True)
    assert gateway.client.get("/v1/models/texts", headers=gateway.operator).json()["limits"]["rows"] == 1000


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"files": {"photo": NEW[0]}}, 'named "file"'),
        ({"files": {"file": NEW[0][:60]}}, "not a whole"),
        ({"json": {"rows": [{"file": None}]}}, "base64"),
        ({"json": {"rows": [{"image": "x"}]}}, 'no column "file"'),
    ],
)
def test_the_gateway_says_what_is_wrong_with_an_image(gateway, body, cause):
    answer = gateway.predict("images", **body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize("content_type", ["multipart/form-data", "multipart/form-data; boundary=x"])
def test_a_form_that_is_cut_short_is_refused(gateway, content_type):
    headers = gateway.operator | {"content-type": content_type}
    answer = gateway.client.post("/v1/models/images/predict", headers=headers, content=b"--x\r\nContent-")
    assert answer.status_code == 400


def test_a_table_model_answers_while_a_small_request_keeps_an_encoder_busy(gateway):
    slow = threading.Thread(target=gateway.predict, args=("texts", [{"message": "word " * 300}] * 8))
    slow.start()
    longest_s, started = 0, time.monotonic()
    while slow.is_alive():
        longest_s = max(longest_s, gateway.predict("table").raise_for_status().elapsed.total_seconds())
    assert longest_s < (time.monotonic() - started) / 2


def test_the_mlflow_model_answers_where_noria_is_not_installed(images, tmp_path):
    save_pyfunc(images, tmp_path / "saved")
    pins = {line.split("==")[0] for line in (tmp_path / "saved/requirements.txt").read_text().splitlines()}
    assert pins == {"mlflow", "numpy", "onnxruntime", "pandas", "pillow", "pydantic"}
    script = HIDE_NORIA + (
        "import mlflow, pandas\n"
        "model = mlflow.pyfunc.load_model(sys.argv[1])\n"
        "print(model.predict(pandas.DataFrame({'file': sys.argv[2:]}))['prediction'][0])"
    )
    command = [sys.executable, "-c", script, tmp_path / "saved", encoded(NEW[1])["file"]]
    assert subprocess.check_output(command, text=True).strip() == "stripes"


def test_the_audit_names_the_row_whose_label_is_wrong(tmp_path, capsys):
    frame = messages()
    frame.loc[4, "topic"] = "food"
    frame.to_csv(tmp_path / "a.csv", index=False)
    audit(data=tmp_path / "a.csv", target="topic", kind="text-classification")
    lines = [line[:3] for line in csv.reader(capsys.readouterr().out.splitlines())]
    assert lines == [["row", "given", "likely"], ["5", "food", "007"]]
