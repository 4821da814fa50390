"""Granting slots to jobs. Nothing here imports Airflow."""
