"""A batch through the real Airflow and the scheduler."""

from tests.samples import customers, saved


def test_a_batch_gives_what_predict_prints(busy_team, tmp_path):
    file, out = saved(customers(500), tmp_path / "new.csv"), tmp_path / "scored.csv"
    batch = busy_team.json("batches", "new", "churn", file, "--keep", "customer_id", "--out", out)
    assert (batch["state"], batch["scored"], batch["job"]["state"]) == ("succeeded", 500, "succeeded")
    printed = busy_team.cli("predict", "churn", file, "--keep", "customer_id").stdout
    assert out.read_text(encoding="utf-8") == printed
