"""Rows that have a time, put in order: what forecasts and anomalies on series share."""
