"""Ways in which a file comes to harm, for Hypothesis."""

from hypothesis import strategies as st

_SCRAPS = [
    b"",
    b"\0",
    b"\xff",
    b"\n",
    b'"',
    b",",
    b"-",
    b"0",
    b"1e999",
    b"nan",
    b"null",
    b"[]",
    b"{}",
    b"<",
    b"x",
]
# Where, as a share of the length; how many bytes go; and what comes in their place.
DAMAGE = st.lists(
    st.tuples(st.integers(0, 999), st.sampled_from([0, 1, 1, 3, 20, 10**9]), st.sampled_from(_SCRAPS)),
    min_size=1,
    max_size=3,
)


def damaged(content, damage):
    for place, length, scrap in damage:
        start = len(content) * place // 1000
        content = content[:start] + scrap + content[start + length :]
    return content
