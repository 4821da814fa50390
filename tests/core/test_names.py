import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from noria_core.errors import Refusal
from noria_core.names import code_of, qualified, unqualified


@pytest.mark.parametrize(
    ("name", "code"),
    [("Churn 2024", "churn-2024"), ("telco_churn", "telco_churn"), ("../Café.v2", "cafe-v2"), ("Ａb", "ab")],
)
def test_a_name_gives_a_plain_code(name, code):
    assert code_of(name) == code


def test_chinese_names_keep_apart():
    assert code_of("客户流失") != code_of("客户投诉")


def test_an_empty_name_is_refused():
    with pytest.raises(Refusal, match="empty"):
        code_of("  ")


@given(st.text(min_size=1).filter(str.strip))
def test_any_name_gives_a_safe_code_that_gives_itself(name):
    code = code_of(name)
    assert re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,47}", code)
    assert code_of(code) == code
    assert unqualified(qualified("acme", code)) == ("acme", code)
