"""The control service: the REST API, with the scheduler loop beside it."""
