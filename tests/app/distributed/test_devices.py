import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from noria.distributed.group import allocator_fraction, backend_for
from noria.distributed.speed import sizes


@given(st.integers(1, 12), st.lists(st.floats(0.01, 1000), min_size=1, max_size=3))
def test_no_split_of_a_batch_finishes_sooner(items, speeds):
    def finish(split):
        return max(size / speed for size, speed in zip(split, speeds, strict=True))

    splits = [one for one in itertools.product(range(items + 1), repeat=len(speeds)) if sum(one) == items]
    assert tuple(sizes(items, speeds)) in splits
    assert finish(sizes(items, speeds)) == pytest.approx(min(map(finish, splits)))


@pytest.mark.parametrize(
    ("cards", "nccl"),
    [(["a"], True), (["a", "b"], True), (["a", "a"], False), (["a", ""], False), ([""], False)],
)
def test_nccl_is_used_only_where_each_process_has_a_card_of_its_own(cards, nccl):
    assert ("nccl" in backend_for(cards)) is nccl


@pytest.mark.parametrize(("share_mb", "allowed_mb"), [(8000, 7400), (500, 250), (99_000, 16_000)])
def test_the_allocator_leaves_room_in_the_share_for_the_context(share_mb, allowed_mb):
    assert allocator_fraction(share_mb, 16_000) * 16_000 == pytest.approx(allowed_mb)
