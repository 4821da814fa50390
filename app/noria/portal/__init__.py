"""The control service: the pages and the REST API, with the scheduler loop beside them."""
