"""What a job's process can tell about NVIDIA's driver, even in a sandbox. Standard library only."""

from pathlib import Path

# The second is WSL2's.
_SIGNS = (Path("/proc/driver/nvidia"), Path("/usr/lib/wsl/lib/libcuda.so.1"))

UNAVAILABLE = (
    "This job was granted an NVIDIA card, but PyTorch cannot use CUDA. "
    "Check that PyTorch is a CUDA build that suits the node's driver, and that /dev/nvidia-uvm exists."
)


def has_driver() -> bool:
    """Without one, a slot's cards are only declared, and its work is meant to run on the CPU."""
    return any(sign.exists() for sign in _SIGNS)
