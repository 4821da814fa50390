"""A node's side of the scheduler: it starts shards, watches them and reports. It has no database."""
