"""The REST API. Routes translate and call a use case; they decide nothing."""
