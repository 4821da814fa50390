"""The detectors that start from anchors: SSD, Faster R-CNN and R-FCN, made of torchvision's parts.

Their own resizing and their last suppression are left out, because the runtime does those.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FasterRCNN, FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.ssd import SSD, SSDHead
from torchvision.ops import MultiScaleRoIAlign, box_iou

from noria_components.detection.position_sensitive import PositionSensitive, Votes
from noria_components.detection.pyramid import STRIDES, Finder, Pyramid, Truth

_LEAST_ANCHOR, _SIZES_A_MAP, _PROPORTIONS = 12, 3, (0.5, 1.0, 2.0)
_MAPS = [str(stride) for stride in STRIDES]
_POOLED, _HIDDEN = 7, 256


class Ssd(Finder):
    anchors: Tensor

    def __init__(self, pyramid: Pyramid, classes: int, most: int) -> None:
        super().__init__(pyramid, classes, most)
        generator, (width, height) = _anchors(pyramid), pyramid.canvas
        head = SSDHead(
            [pyramid.out_channels] * len(STRIDES), generator.num_anchors_per_location(), classes + 1
        )
        self.ssd = SSD(nn.Identity(), generator, (height, width), classes + 1, head=head)
        maps = [torch.empty(height // stride, width // stride) for stride in STRIDES]
        anchors = generator(ImageList(torch.empty(height, width), [(height, width)]), maps)[0]
        self.register_buffer("anchors", anchors, persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        raw = self._propose(pixels)
        corners = [self.ssd.box_coder.decode_single(one, self.anchors) for one in raw["bbox_regression"]]
        return torch.cat([torch.stack(corners), raw["cls_logits"].softmax(dim=2)[..., 1:]], dim=2)

    def loss(self, pixels: Tensor, truths: list[Truth]) -> Tensor:
        """The batch counts as one image. SSD takes no background from an image without objects."""
        matches, before = [], 0
        for boxes in (truth["boxes"] for truth in truths):
            match = torch.full_like(self.anchors[:, 0], -1, dtype=torch.int64)
            if len(boxes):
                match = self.ssd.proposal_matcher(box_iou(boxes, self.anchors))
            matches.append(match.where(match < 0, match + before))
            before += len(boxes)
        joined = {key: torch.cat([truth[key] for truth in _after_background(truths)]) for key in truths[0]}
        raw = {key: values.flatten(0, 1)[None] for key, values in self._propose(pixels).items()}
        losses = self.ssd.compute_loss(
            [joined], raw, [self.anchors.repeat(len(truths), 1)], [torch.cat(matches)]
        )
        return torch.stack(list(losses.values())).sum()

    def _propose(self, pixels: Tensor) -> dict[str, Tensor]:
        return {key: values.float() for key, values in self.ssd.head(self.pyramid(pixels)).items()}


class FasterRcnn(Finder):
    def __init__(self, pyramid: Pyramid, classes: int, most: int) -> None:
        super().__init__(pyramid, classes, most)
        self._regions = 2 * most
        whole = FasterRCNN(
            pyramid,
            rpn_anchor_generator=_anchors(pyramid),
            rpn_pre_nms_top_n_train=5 * most,
            rpn_pre_nms_top_n_test=5 * most,
            rpn_post_nms_top_n_train=self._regions,
            rpn_post_nms_top_n_test=self._regions,
            box_roi_pool=MultiScaleRoIAlign(_MAPS, _POOLED, sampling_ratio=2),
            box_head=TwoMLPHead(pyramid.out_channels * _POOLED**2, _HIDDEN),
            box_predictor=FastRCNNPredictor(_HIDDEN, classes + 1),
            box_batch_size_per_image=most,
        )
        self.rpn, self.heads = whole.rpn, whole.roi_heads

    def forward(self, pixels: Tensor) -> Tensor:
        images, maps = self._look(pixels)
        with _in_full_precision(pixels):
            # Empty regions fill each image's up to one count. They give empty boxes, which the runtime drops.
            filler = pixels.new_zeros((self._regions, 4), dtype=torch.float32)
            regions = [torch.cat([one, filler])[: self._regions] for one in self.rpn(images, maps)[0]]
            pooled = self.heads.box_roi_pool(maps, regions, images.image_sizes)
            logits, moves = self.heads.box_predictor(self.heads.box_head(pooled))
            scores = logits.softmax(dim=1)[:, 1:]
            likeliest = scores.argmax(dim=1)[:, None, None].expand(-1, 1, 4) + 1
            moves = moves.reshape(-1, logits.shape[1], 4).gather(1, likeliest)[:, 0]
            corners = self.heads.box_coder.decode_single(moves, torch.cat(regions))
        return torch.cat([corners, scores], dim=1).reshape(len(regions), self._regions, -1)

    def loss(self, pixels: Tensor, truths: list[Truth]) -> Tensor:
        (images, maps), truths = self._look(pixels), _after_background(truths)
        with _in_full_precision(pixels):
            regions, first = self.rpn(images, maps, truths)
            _, second = self.heads(maps, regions, images.image_sizes, truths)
        return torch.stack([*first.values(), *second.values()]).sum()

    def _look(self, pixels: Tensor) -> tuple[Any, dict[str, Tensor]]:
        images = ImageList(pixels[..., 0], [self.pyramid.canvas[::-1]] * len(pixels))
        return images, {name: one.float() for name, one in zip(_MAPS, self.pyramid(pixels), strict=True)}


class Rfcn(FasterRcnn):
    """No layer runs for each region: its bins vote, each from maps of its own."""

    def __init__(self, pyramid: Pyramid, classes: int, most: int) -> None:
        super().__init__(pyramid, classes, most)
        self.heads.box_roi_pool = PositionSensitive(pyramid.out_channels, 4 + classes + 1, STRIDES[0])
        self.heads.box_head, self.heads.box_predictor = nn.Identity(), Votes()


def _anchors(pyramid: Pyramid) -> Any:
    sizes = np.geomspace(_LEAST_ANCHOR, 0.8 * max(pyramid.canvas), _SIZES_A_MAP * len(STRIDES))
    return AnchorGenerator(sizes.reshape(len(STRIDES), -1).tolist(), _PROPORTIONS)


def _after_background(truths: list[Truth]) -> list[Truth]:
    """torchvision keeps the label 0 for the background."""
    return [truth | {"labels": truth["labels"] + 1} for truth in truths]


def _in_full_precision(pixels: Tensor) -> torch.autocast:
    """Anchors take their maps' type, and bfloat16 cannot tell 400 pixels from 401."""
    return torch.autocast(pixels.device.type, enabled=False)
