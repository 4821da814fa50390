import os

import pytest

from noria_core.errors import NoriaError, NotFound
from noria_pipelines.apart import apart, workers


@apart
def process_id(fate=None):
    if fate == "refuse":
        raise NotFound("Not here.")
    if fate == "die":
        os._exit(1)
    return os.getpid()


def test_work_runs_in_one_worker_that_is_replaced_when_it_dies():
    assert process_id() == os.getpid()
    with workers():
        first = process_id()
        with pytest.raises(NotFound, match="Not here"):
            process_id("refuse")
        assert process_id() == first != os.getpid()
        with pytest.raises(NoriaError, match="cut off"):
            process_id("die")
        assert process_id() not in (first, os.getpid())
