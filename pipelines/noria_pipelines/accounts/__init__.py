"""Workspaces, accounts, roles, credentials and the audit log."""
