"""The entry point that lists Noria among Airflow's plugins."""

from airflow.plugins_manager import AirflowPlugin


class NoriaPlugin(AirflowPlugin):
    name = "noria"
