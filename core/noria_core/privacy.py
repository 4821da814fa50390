"""Switches for the usage reports and remote fetches that the stack's tools make by default.

Airflow and uv send no reports. Label Studio's switches are set where it is started, because their names,
such as SENTRY_DSN, mean something to other programs too.
"""

import os

QUIET_ENVIRONMENT = {
    "DO_NOT_TRACK": "true",
    "SCARF_NO_ANALYTICS": "true",
    # Otherwise botocore asks a cloud's metadata address for credentials and a region.
    "AWS_EC2_METADATA_DISABLED": "true",
    "BENTOML_DO_NOT_TRACK": "True",
    "DVC_NO_ANALYTICS": "true",
    "ITERATIVE_DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    # The server passes this one on to its pages.
    "MLFLOW_DISABLE_TELEMETRY": "true",
    # Otherwise the server fetches a list of models from GitHub.
    "MLFLOW_MODEL_CATALOG_URI": "",
    "ORT_DISABLE_TELEMETRY": "1",
}


def switch_off_usage_reports() -> None:
    """Apply the switches to this process and its children. Tools read them when they are imported."""
    os.environ.update(QUIET_ENVIRONMENT)
