"""A learner that costs a millisecond a step."""

import numpy as np
import torch
from torch import nn

from noria_components.neural.learner import decayed, shuffled

PIXELS = np.random.default_rng(0).normal(size=(16, 2, 4, 4)).astype(np.float32)
TRUTH = torch.from_numpy(PIXELS[:, 0].mean(axis=(1, 2)))


class Toy:
    """Four steps an epoch. Its validation gives `losses` in turn, if there are any."""

    def __init__(self, lr=0.01, losses=(), on_step=lambda: None):
        layers = nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3), nn.Dropout(0.1), nn.Flatten(), nn.Linear(12, 1)
        self.network = nn.Sequential(*layers)
        self.lr, self.losses, self.on_step = lr, list(losses), on_step
        self.steps, self.validated = 0, []

    def parameter_groups(self):
        self.groups = decayed(self.network, self.lr, 0.01)
        return self.groups

    def plan(self, rng):
        return shuffled(len(PIXELS), 4, rng)

    def load(self, indexes, rng):
        return torch.from_numpy(PIXELS[indexes] + np.float32(rng.normal(0, 0.01))), TRUTH[indexes]

    def loss(self, batch):
        self.steps += 1
        self.on_step()
        return self.error(*batch)

    def error(self, pixels, truth):
        return (self.network(pixels).float()[:, 0] - truth).square().mean()

    def validate(self):
        self.validated.append(self.kernel)
        return self.losses.pop(0) if self.losses else self.error(torch.from_numpy(PIXELS), TRUTH).item()

    @property
    def kernel(self):
        return self.network[0].weight.flatten().tolist()
