"""`noria bundle`: all that a machine with no network needs, in one folder."""
