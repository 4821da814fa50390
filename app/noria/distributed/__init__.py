"""One PyTorch model trained by every process of a job, on like or unlike devices."""

from noria.distributed.group import join, should_suspend
from noria.distributed.parallel import Parallel
from noria.distributed.state import resume, save, weights

__all__ = ["Parallel", "join", "resume", "save", "should_suspend", "weights"]
