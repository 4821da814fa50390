"""Sources through the REST API, the commands and the pages."""

import json

import pytest
from typer.testing import CliRunner

from noria.cli.main import build
from noria_components.tables.limits import MAX_COLUMNS
from noria_core.errors import Refusal
from noria_pipelines.sources.lookup import get_source
from noria_pipelines.sources.outbox import write_back
from noria_pipelines.sources.packs import packed
from tests.people import person
from tests.sources import add, records

API = "/api/v1/workspaces/default/sources"


def test_a_developer_pushes_and_reads_results_but_names_no_address(portal, context, tmp_path):
    api = portal.calling(person(context, "workspace-admin").token)
    add(context, "theirs", address=str(tmp_path))
    assert api.post(API, json={"name": "a", "address": str(tmp_path)}).status_code == 403
    assert api.patch(f"{API}/theirs", json={"out": "/srv/out"}).status_code == 403
    assert [api.post(API, json={"name": "a"}).status_code for _ in "12"] == [201, 409]
    assert api.patch(f"{API}/a", json={"address": str(tmp_path)}).status_code == 422

    rows = [{"id": "007", "n": 10**20, "ok": True}, {"tags": ["é"], "n": 1.5}]
    answers = [api.post(f"{API}/a/records", json={"key": "k", "rows": one}) for one in (rows, rows, rows[:1])]
    assert [one.json().get("repeated", one.status_code) for one in answers] == [False, True, 409]
    source = get_source(context, "a")
    assert records(context, source) == [
        {"id": "007", "n": "100000000000000000000", "ok": "true", "tags": None},
        {"id": None, "n": "1.5", "ok": None, "tags": '["é"]'},
    ]
    for bad in ([], [{}], [{"": 1}], [{"a": 1}] * 10_001):
        assert api.post(f"{API}/a/records", json={"key": "other", "rows": bad}).status_code == 422

    wide = [dict.fromkeys(map(str, range(MAX_COLUMNS - 1)), 1)]
    assert "With this push" in api.post(f"{API}/a/records", json={"key": "wide", "rows": wide}).text

    write_back(context, source, "1", [{"id": "007"}])
    after = api.get(f"{API}/a/results").json()["after"]
    write_back(context, source, "2", [{"id": "008"}])
    assert api.get(f"{API}/a/results", params={"after": after}).json()["rows"] == [{"id": "008"}]
    _, (part,) = packed(context, source)
    assert (api.delete(f"{API}/a").status_code, part.exists()) == (204, False)


def test_what_cannot_work_is_refused_at_once(context):
    for spec, cause in [
        ({"address": "orders"}, "full path"),
        ({"address": str(context.folder)}, "home folder"),
        ({"address": "/srv/in", "out": "/srv/in/out"}, "read again"),
        ({"address": "/srv/in", "stream": "a"}, 'takes no "stream"'),
        ({"address": "s3://"}, "s3://bucket"),
        ({"address": "redis://127.0.0.1:1", "stream": "a", "out": "a"}, "another to write to"),
        ({"address": "postgresql://127.0.0.1:1/a", "query": "select 1"}, '"cursor"'),
        ({"address": "postgresql://127.0.0.1:1/a?password=a"}, "as the secret"),
    ]:
        with pytest.raises(Refusal, match=cause):
            add(context, **spec)


def test_the_commands(portal_url, context, tmp_path):
    app = build(["sources"])

    def run(*words, text=None):
        return CliRunner().invoke(app, ["sources", *words], input=text, catch_exceptions=False)

    (tmp_path / "a.csv").write_text("id,price\n007,1.5\n")
    (tmp_path / "b.parquet").write_text("broken")
    run("set", "files", str(tmp_path), "--na", "?")
    spec = json.loads(run("set", "files", "--settle", "0", "--json").stdout)["spec"]
    assert (spec["address"], spec["na"], spec["settle_s"]) == (str(tmp_path), ["?"], 0)
    pulled = run("pull", "files", "--json")
    assert (json.loads(pulled.stdout)["rows"], "b.parquet" in pulled.stderr) == (1, True)
    run("set", "taps")
    run("push", "taps", "-", "--key", "1", text='{"class": 1.0, "id": "007", "gap": NaN}\n')
    with pytest.raises(Refusal, match="Line 3 is not"):
        run("push", "taps", "-", "--key", "2", text='{"id": 1}\n\n[2]\n')
    taps = get_source(context, "taps")
    assert records(context, taps) == [{"class": "1.0", "id": "007", "gap": None}]
    write_back(context, taps, "1", [{"id": "007"}])
    assert run("results", "taps").stdout == '{"id": "007"}\n'


def test_the_forms(portal, context, tmp_path):
    admin = person(context, "workspace-admin")
    portal.owner.patch(f"/api/v1/accounts/{admin.username}", json={"platform_admin": True})
    browser, url = portal.signed_in(admin), "/w/default/sources"
    (tmp_path / "<script>.xlsx").write_text("broken")
    browser.submit("/w/default/new-source", name="In", address=str(tmp_path), out="/srv/out")
    browser.submit(f"{url}/in", address=str(tmp_path), settle_s="0")
    browser.submit(f"{url}/in/pull")
    page = browser.get(f"{url}/in").text
    assert ("&lt;script&gt;.xlsx" in page, "<script>.xlsx" in page, "/srv/out" in page) == (
        True,
        False,
        False,
    )
    assert str(tmp_path) in browser.get(url).text
    assert 'name="cursor"' in browser.get("/w/default/new-source?kind=sql").text
