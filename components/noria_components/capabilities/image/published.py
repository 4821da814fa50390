"""Layers that compute straight from a published file's tensors, under the names that the file gives them."""

from collections.abc import Callable, Mapping
from pathlib import Path

from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional


def tensors_in(source: Path, prefix: str = "") -> dict[str, Tensor]:
    """Those under this prefix, which their names lose."""
    with safe_open(source / "model.safetensors", "pt") as file:
        names = filter(lambda name: name.startswith(prefix), file.keys())
        return {name.removeprefix(prefix): file.get_tensor(name) for name in names}


class Published(nn.Module):
    """It takes one picture or text at a time, so its states are a matrix with a row for each token."""

    heads: int
    epsilon = 1e-6

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        super().__init__()
        for name, tensor in tensors.items():
            self.register_buffer(name.replace(".", "/"), tensor)

    def tensor(self, name: str) -> Tensor:
        return self.get_buffer(name.replace(".", "/"))

    def linear(self, name: str, states: Tensor) -> Tensor:
        return states @ self.tensor(f"{name}.weight").t() + self.tensor(f"{name}.bias")

    def norm(self, name: str, states: Tensor) -> Tensor:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return functional.layer_norm(states, [int(weight.shape[0])], weight, bias, self.epsilon)

    def perceptron(self, name: str, states: Tensor, activation: Callable[[Tensor], Tensor]) -> Tensor:
        return self.linear(f"{name}.fc2", activation(self.linear(f"{name}.fc1", states)))

    def patches(self, name: str, images: Tensor) -> Tensor:
        weight = self.tensor(f"{name}.weight")
        grid = functional.conv2d(images, weight, self.tensor(f"{name}.bias"), stride=int(weight.shape[-1]))
        return grid[0].flatten(1).t()

    def attention(self, name: str, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        asked = self.linear(f"{name}.q_proj", queries)
        mixed = self.mix(asked, self.linear(f"{name}.k_proj", keys), self.linear(f"{name}.v_proj", values))
        return self.linear(f"{name}.out_proj", mixed)

    def mix(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        size = int(queries.shape[1]) // self.heads
        queries, keys, values = (
            one.reshape(-1, self.heads, size).transpose(0, 1) for one in (queries * size**-0.5, keys, values)
        )
        mixed = (queries @ keys.transpose(1, 2)).softmax(2) @ values
        return mixed.transpose(0, 1).reshape(-1, self.heads * size)
