import time


def eventually(condition, every=0.2, limit_s=300):
    """The condition's first true value. The limit only ends a test that hangs; it measures nothing."""
    deadline = time.monotonic() + limit_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(every)
    return value
