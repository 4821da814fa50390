"""The networks that read a line: a backbone from timm that keeps its columns, and CTC on top."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torchvision.ops import Conv2dNormActivation

from noria_components.neural.weights import Weights

HEIGHT, STRIDE = 32, 4  # A step of the answer is this many columns wide.

_WIDTH = 256
_DROPOUT = 0.1


@dataclass(frozen=True)
class Design:
    backbone: str
    stage: int  # The last that is used, from 0. Each halves the rows.
    recurrent: bool


DESIGNS = {
    "crnn": Design("resnet18.a1_in1k", 3, recurrent=True),
    "densenet": Design("densenet121.ra_in1k", 2, recurrent=False),
}


class LineNetwork(nn.Module):
    """From lines of ink to the probabilities at each step: the blank's, then each character's."""

    def __init__(self, design: Design, weights: Weights, letters: int) -> None:
        super().__init__()
        self.backbone = weights.build(in_chans=1, features_only=True, out_indices=(design.stage,))
        _keep_columns(self.backbone)
        channels, rows = vars(self.backbone)["feature_info"].channels()[0], HEIGHT >> (design.stage + 1)
        self.columns = Conv2dNormActivation(channels, _WIDTH, (rows, 1), padding=0)
        self.context = nn.LSTM(_WIDTH, _WIDTH // 2, bidirectional=True) if design.recurrent else None
        self.letters = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(_WIDTH, 1 + letters))

    def logits(self, lines: Tensor) -> Tensor:
        """By step, line and character."""
        steps = self.columns(self.backbone(lines)[0])[:, :, 0].permute(2, 0, 1)
        if self.context:
            # With a way around the LSTM, CTC leaves its first plateau of blanks much sooner.
            steps = steps + self.context(steps)[0]
        logits: Tensor = self.letters(steps)
        return logits.float()

    def forward(self, lines: Tensor) -> Tensor:
        return torch.softmax(self.logits(lines), dim=2).transpose(0, 1)


def _keep_columns(backbone: nn.Module) -> None:
    """After the first two, the layers that halve the image halve only its rows."""
    layers = [one for one in backbone.modules() if isinstance(one, nn.Conv2d | nn.MaxPool2d | nn.AvgPool2d)]
    for layer in [one for one in layers if one.stride in (2, (2, 2))][2:]:
        layer.stride = (2, 1)
        if isinstance(layer, nn.AvgPool2d):
            layer.kernel_size = (2, 1)
