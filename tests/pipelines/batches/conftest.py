import io
import secrets

import pytest

from noria_components.tables import limits
from noria_components.tables.formats import jsonl, splitting
from noria_components.tables.schema import ReadOptions
from noria_core.nodes.head import enrol_head
from noria_pipelines.batches import ledger, results, scoring, steps
from noria_pipelines.local.lines import write_lines
from noria_pipelines.local.prediction import predict_file
from noria_pipelines.market.listings import live_folder
from tests.listings import add_listing
from tests.serving.models import AGE, JOINED, PLAN

HEADER = ["id", AGE, PLAN, JOINED]


def rows(count):
    return [
        [f"{at:05}", f"{at * 7 % 90}.5", str(at % 3 + 1), f"2024-0{at % 9 + 1}-1{at % 10}"]
        for at in range(count)
    ]


def prepared(context, **params):
    """As far as the job, for a run that was started in Airflow's form."""
    request = steps.prepare(context, f"manual_{secrets.token_hex(4)}", {"model": "churn"} | params)
    return ledger.batch_of(context, request.key)


def finished(context, batch):
    scoring.score(ledger.shard_of(context, batch))
    steps.collect(context, ledger.job_key(batch))
    return results.result_file(context, batch.id)[0].read_bytes().decode()


def printed(context, listing, file, keep=(), intervals=False, **options):
    """What `noria predict` gives."""
    lines = list(predict_file(live_folder(context, listing), file, ReadOptions(**options), keep, intervals))
    write_lines(text := io.StringIO(), lines[0], lines, as_json=False)
    return text.getvalue()


@pytest.fixture
def listing(context):
    enrol_head(context.settings)
    return add_listing(context)


@pytest.fixture
def inbox(context):
    (folder := context.folder / "inbox").mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture
def short_stretches(monkeypatch):
    monkeypatch.setattr(limits, "STRETCH_ROWS", 50)
    monkeypatch.setattr(splitting, "STRETCH_LINES", 40)
    monkeypatch.setattr(jsonl, "_BATCH_ROWS", 25)
