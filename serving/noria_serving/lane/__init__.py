"""A lane: a process that holds models and answers the gateway's calls."""
