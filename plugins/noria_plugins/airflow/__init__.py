"""The Airflow-facing half of the plugin: operators and triggers."""
