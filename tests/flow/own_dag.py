"""A user's own DAG. A test copies it, with its workspace's code in place of WORKSPACE."""

import os
import signal
from datetime import timedelta

from airflow.sdk import dag, task

from noria import job
from noria_plugins.airflow import SlotOperator

FACTOR = 10


def scaled(number):
    return number * FACTOR


def die_once(context, result):
    if context["ti"].try_number == 1:
        os.kill(os.getpid(), signal.SIGKILL)


@dag(dag_id="WORKSPACE.own", schedule=None, params={"word": "hello"})
def own():
    @task.slot(cpus=0.2, memory="200MiB", shards=2)
    def total(numbers, run_id=None):
        return [scaled(sum(job.part(numbers))), run_id, "AIRFLOW_HOME" in os.environ]

    @task.slot(gpus=0.5, gpu_memory="8GiB", retries=3)
    def needs_a_gpu():
        pass

    total([1, 2, 3, 4])
    needs_a_gpu()
    limit = timedelta(seconds=60)
    SlotOperator(
        task_id="endless", command=["sleep", "9999"], cpus=0.1, memory="50MiB", execution_timeout=limit
    )
    SlotOperator(task_id="command", command=["echo", "{{ params.word }} $HOME"], cpus=0.2, memory="50MiB")
    again = {"post_execute": die_once, "retries": 1, "retry_delay": timedelta(seconds=1)}
    SlotOperator(task_id="killed", command=["true"], cpus=0.1, memory="50MiB", **again)


own()
