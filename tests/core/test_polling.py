import pytest

from noria_core.polling import pause_after


@pytest.mark.parametrize(("waited_s", "pause_s"), [(0, 0.5), (5, 0.5), (20, 2), (86_400, 3)])
def test_the_pause_grows_with_the_wait_up_to_three_seconds(waited_s, pause_s):
    assert pause_after(waited_s, 0.5) == pause_s
