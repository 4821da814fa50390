import pytest

from noria_core.errors import Refusal
from noria_pipelines.batches import scoring
from tests.furniture import add_dataset
from tests.kinds import HOURS, LOAD, NAMES, TIME, add_kind, new_rows, traffic
from tests.pipelines.batches.conftest import finished, prepared, printed

pytestmark = pytest.mark.usefixtures("listing", "short_stretches")


@pytest.mark.parametrize("name", NAMES)
def test_a_file_in_any_order_gets_the_answers_of_one_call(context, inbox, name):
    new_rows(name).sample(frac=1, random_state=0).to_csv(file := inbox / "rows.csv", index=False)
    listing, intervals = add_kind(context, name), name == "regression"
    found = finished(context, prepared(context, model=name, file=file.name, intervals=intervals))
    assert found == printed(context, listing, file, intervals=intervals)
    assert found.partition("\n")[0].count(",") == {"regression": 2, "forecasts": 2, "lists": 0}.get(name, 1)


def test_rows_that_are_read_together_are_refused_past_the_limit(context, inbox, monkeypatch):
    monkeypatch.setattr(scoring, "_MOST_ROWS_TOGETHER", 100)
    add_kind(context, "alarms")
    traffic(HOURS, 51).to_csv(inbox / "long.csv", index=False)
    with pytest.raises(Refusal, match=r"up to 100, and long\.csv has 102"):
        finished(context, prepared(context, model="alarms", file="long.csv"))
    traffic(HOURS, 0).to_csv(inbox / "empty.csv", index=False)
    assert finished(context, prepared(context, model="alarms", file="empty.csv")) == "prediction,score\n"


def test_a_dataset_of_future_times_keeps_their_zone(context, inbox, tmp_path):
    listing, local = add_kind(context, "forecasts"), traffic(HOURS, 6).drop(columns=LOAD)
    local.to_csv(inbox / "local.csv", index=False)
    local.assign(**{TIME: local[TIME] + "+08:00"}).to_csv(tmp_path / "zoned.csv", index=False)
    add_dataset(context, tmp_path / "zoned.csv", "future", target=None)
    found = finished(context, prepared(context, model="forecasts", dataset="future"))
    assert found == printed(context, listing, inbox / "local.csv")


def test_intervals_of_a_classifier_are_refused_before_any_job(context, inbox):
    with pytest.raises(Refusal, match="gives no intervals"):
        prepared(context, file="absent.csv", intervals=True)
