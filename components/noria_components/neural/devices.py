"""Where a network trains, and in how many bits."""

import torch
from torch import Tensor, nn

from noria_components.training.hardware import has_gpu, thread_count


def choose_device() -> torch.device:
    torch.set_num_threads(thread_count())
    return torch.device("cuda" if has_gpu() else "cpu")


def half_type(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that the device computes in natively. An emulated one is slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    able = torch.cpu.get_capabilities()
    return torch.bfloat16 if able.get("avx512_bf16") or able.get("amx_bf16") else None


def mixed_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    half = half_type(device) if wanted else None
    return torch.autocast(device.type, half, enabled=half is not None)


def on_device(tensor: Tensor, network: nn.Module) -> Tensor:
    return tensor.to(next(network.parameters()).device)
