"""The Airflow plugin, and the scheduler that grants it slots."""
