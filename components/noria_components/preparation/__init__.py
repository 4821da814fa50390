"""Declared steps that turn landed records into one table, on DuckDB."""
