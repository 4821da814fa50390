"""The use cases, each written once and called by the CLI, the REST API and the DAGs."""

from noria_core.privacy import switch_off_usage_reports

switch_off_usage_reports()
