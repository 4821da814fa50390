"""Noria's own database: tables, connections and migrations."""
