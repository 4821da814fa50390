"""The forms in which rows arrive and answers leave. They run in the lanes, so the gateway parses no body."""
