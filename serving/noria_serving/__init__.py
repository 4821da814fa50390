"""The gateway: one BentoML service that answers for every published model."""

from noria_core.privacy import switch_off_usage_reports

switch_off_usage_reports()
