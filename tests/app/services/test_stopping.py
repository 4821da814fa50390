from pathlib import Path

import psutil
import pytest

from noria.services import processes


@pytest.mark.alone(4)
def test_down_leaves_no_process(stack, noria):
    running = processes.of_home(stack.paths)
    assert len(running) > 8
    assert noria("down").stdout == "Noria is down.\n"
    assert processes.wait_for(running, 0) == []
    # Leftovers are also looked for by another sign than the one that `down` relies on.
    found = psutil.process_iter(["cwd", "cmdline"])
    assert [one.info for one in found if Path(one.info["cwd"] or "/").is_relative_to(stack.paths.root)] == []
