import pandas as pd
import pytest

from noria_components.embeddings.encoders import (
    ENGLISH,
    LARGE_CHINESE,
    LARGE_ENGLISH,
    MULTILINGUAL,
)
from noria_components.kinds import texts
from noria_components.tables.checking import check_table
from noria_components.tables.items import key_columns
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Goal
from noria_core.errors import Refusal
from noria_pipelines.runs.admission import admit_table
from tests.embedded import messages

TEXT = Goal(target="topic", kind="text-classification")


@pytest.fixture
def read(tmp_path):
    def read(frame, goal=TEXT):
        frame.to_csv(tmp_path / "a.csv", index=False)
        return read_table(tmp_path / "a.csv", goal=goal)

    return read


def test_the_longest_text_is_read_and_named_and_alone_decides_the_split(read):
    table = read(messages().assign(subject=[f"case number {n}" for n in range(180)]))
    check = check_table(table, TEXT)
    assert check.inputs == key_columns(table, TEXT) == ("message",)
    assert 'text in "message"' in check.problems[0].message
    assert check_table(table, TEXT.model_copy(update={"drop": ("message",)})).inputs == ("subject",)


@pytest.mark.parametrize(
    ("kind", "cause"), [("text", "no column of varied text"), ("image", "zip or folder")]
)
def test_a_table_of_numbers_is_refused(read, kind, cause):
    goal = Goal(target="topic", kind=f"{kind}-classification")
    with pytest.raises(Refusal, match=cause):
        admit_table(read(messages()[["topic"]].assign(x=0.5), goal), goal, label=False)


@pytest.mark.parametrize(
    ("cells", "encoders"),
    [
        (["It’s £5 😀", "where is my card", None], (LARGE_ENGLISH, ENGLISH)),
        (["我的卡丢了", "5G信号差", ""], (LARGE_CHINESE, MULTILINGUAL)),
        (["財布を落とした"], (MULTILINGUAL,)),
        (["我的卡丢了", "where is my card"], (MULTILINGUAL,)),
        (["où est ma carte"], (MULTILINGUAL,)),
    ],
)
def test_the_script_chooses_the_text_encoders(cells, encoders):
    assert texts.encoders_for(cells) == encoders
    assert texts.choose_encoder(pd.DataFrame({"text": cells}), "text") == encoders[-1]
