"""The machine learning parts. They need no server and no database."""

from noria_core.privacy import switch_off_usage_reports

switch_off_usage_reports()
