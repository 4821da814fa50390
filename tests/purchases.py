"""Who bought what, where each user keeps to one of three topics."""

import numpy as np
import pandas as pd

TOPICS = ("tea", "tools", "toys")


def purchases(users=90, seed=0):
    """User n takes eight of the twenty items of topic n % 3, such as tea-07, the first ones more often."""
    random, odds = np.random.default_rng(seed), np.linspace(3, 1, 20) / 40
    rows = [
        (user, f"{TOPICS[user % 3]}-{item:02}", f"{TOPICS[user % 3]} | {'odd' if item % 2 else 'even'}")
        for user in range(users)
        for item in random.choice(20, 8, replace=False, p=odds)
    ]
    frame = pd.DataFrame(rows, columns=["user_id", "商品", "tags"]).sample(frac=1, random_state=seed)
    return frame.assign(time=pd.date_range("2024-01-01", periods=len(rows), freq="h")).reset_index(drop=True)
