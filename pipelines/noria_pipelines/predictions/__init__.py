"""The prediction log: its switch, reading it, and the true answers that come in later."""
