"""Training and prediction with no server, on the code that the DAG runs."""
