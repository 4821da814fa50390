import time


def eventually(condition, every=0.2):
    """The condition's first true value. The limit only ends a test that hangs; it measures nothing."""
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(every)
    return value
