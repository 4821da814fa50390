import pandas as pd
import pytest

from noria_components.embeddings.encoders import (
    ENGLISH,
    LARGE_CHINESE,
    LARGE_ENGLISH,
    MULTILINGUAL,
    PHOTOS,
    THUMBNAILS,
)
from noria_components.kinds import images, texts
from noria_components.labels.answers import of_class
from noria_components.labels.exchange import LabelledItem, LabelSet, Media
from noria_components.labels.media_table import media_table
from noria_components.tables.checking import check_table
from noria_components.tables.items import key_columns
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Goal
from noria_core.errors import Refusal
from noria_pipelines.runs.admission import admit_table, admit_to_storage
from tests.embedded import messages

TEXT = Goal(target="topic", kind="text-classification")


@pytest.fixture
def read(tmp_path):
    def read(frame, goal=TEXT):
        frame.to_csv(tmp_path / "a.csv", index=False)
        return read_table(tmp_path / "a.csv", goal=goal)

    return read


@pytest.fixture
def media(tmp_path):
    def media(labels, type_="image", side=64):
        items = []
        for number, label in enumerate(labels):
            (file := tmp_path / f"{number}.png").write_text(str(number))
            items.append(
                LabelledItem(label and of_class(label), media=Media(file.name, file, type_, (side, side)))
            )
        return media_table(LabelSet(items), "set.zip")

    return media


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


@pytest.mark.parametrize(("side", "encoder"), [(64, THUMBNAILS), (640, PHOTOS)])
def test_the_size_chooses_the_image_encoder(media, side, encoder):
    assert images.choose_encoder(media(["a"], side=side).frame, "file") == encoder


@pytest.mark.parametrize("labels", [[None] * 12, ["a", None] * 6, ["a", "b", None] * 6])
def test_images_without_labels_are_admitted_for_labelling(media, labels):
    table = media(labels)
    assert admit_table(table, images.GOAL, label=True) == images.GOAL
    assert key_columns(table, images.GOAL) == ("md5",)


def test_sounds_are_stored_but_train_no_image_model(media):
    table = media(["a", "b"] * 6, "audio")
    assert admit_to_storage(table, images.GOAL) == images.GOAL
    with pytest.raises(Refusal, match="no images"):
        admit_table(table, images.GOAL, label=False)
