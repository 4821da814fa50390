"""Serves a Caffe network with OpenCV 4's reader."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def load(folder: Path, settings: dict[str, Any]) -> Callable[[Any], dict[str, Any]]:
    """The function answers arrays by input. Given None, it describes the network."""
    opencv = import_module("cv2")

    def told(call: Callable[..., Any], *arguments: Any) -> Any:
        """OpenCV starts a message with the path of its own source."""
        try:
            return call(*arguments)
        except opencv.error as error:
            raise ValueError(" ".join(str(error).partition("error: ")[2].split())) from None

    net = told(opencv.dnn.readNetFromCaffe, str(folder / "deploy.prototxt"), str(folder / "model.caffemodel"))
    names = list(net.getUnconnectedOutLayersNames())

    def answer(feed: dict[str, Any] | None) -> dict[str, Any]:
        if feed is None:
            return {"framework": f"OpenCV {opencv.__version__}", "outputs": names}
        for name, tensor in feed.items():
            net.setInput(tensor, name)
        return dict(zip(names, told(net.forward, names), strict=True))

    return answer
