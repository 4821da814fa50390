import pytest

from noria_components.runtime import load_model
from noria_components.shelving import stocked
from noria_components.shelving.stocked import NotReady, Stocked
from noria_components.shelving.store import maker_of, opened
from noria_core.errors import Refusal, TooLarge
from tests.albums import grey, write_album
from tests.outsiders import acme_installed


@pytest.fixture(scope="module", autouse=True)
def acme(tmp_path_factory):
    with acme_installed(tmp_path_factory.mktemp("acme")):
        yield


class Album:
    def __init__(self, root, scale=1, shelf="shelf"):
        self.model = load_model(write_album(root / f"model-{scale}-{shelf}", scale))
        self._stocked = Stocked(self.model, root / shelf)

    def add(self, partly=False, **levels):
        entries = [{"name": name, "file": grey(level)} for name, level in levels.items()]
        return self._stocked.add(self._stocked.section("portraits"), entries, partly)

    def like(self, count):
        self._stocked.add(self._stocked.section("likes"), [{"name": "a"}] * count, False)

    def ask(self, level=10):
        return self.model.predict([{"file": grey(level)}])[0]

    def gaps(self, level=10):
        return {item["text"]: -item["score"] for item in self.ask(level)["items"]}


def test_the_next_answer_sees_what_any_process_added_or_deleted(tmp_path):
    one, other = Album(tmp_path), Album(tmp_path)
    assert other.gaps() == {}
    first, _ = one.add(dim=10, bright=200)["ids"]
    assert one.gaps() == other.gaps() == {"dim": 0, "bright": 190}
    with opened(tmp_path / "shelf") as store:
        store.delete("portraits", [first], {})
    one.add(middle=100)
    assert one.gaps() == other.gaps() == {"middle": 90, "bright": 190}


def test_a_deleted_entry_is_in_no_file(tmp_path):
    album = Album(tmp_path)
    album.add(kept=20, forgotten=99)
    album.ask()

    def holds(part):
        return any(part in file.read_bytes() for file in (tmp_path / "shelf").rglob("*") if file.is_file())

    assert [holds(b"forgotten"), holds(grey(99)), holds(b'"level": 99')] == [True] * 3
    with opened(tmp_path / "shelf") as store:
        assert store.delete("portraits", [], {"name": "forgotten"}) == 1
    assert [holds(b"forgotten"), holds(grey(99)), holds(b'"level": 99')] == [False] * 3
    assert holds(grey(20))


def test_entries_are_added_all_or_none_unless_asked_otherwise(tmp_path):
    album = Album(tmp_path)
    with pytest.raises(Refusal, match="Entry 2: It is too dark"):
        album.add(fine=10, dark=0)
    with pytest.raises(TooLarge, match="holds up to 6 entries"):
        album.add(**dict.fromkeys("abcdefg", 10))
    assert album.gaps() == {}
    assert album.add(partly=True, dark=0, fine=10)["refused"] == {"0": "It is too dark."}
    assert album.gaps() == {"fine": 0}


def test_an_equal_entry_counts_once_and_equal_events_all_count_until_the_oldest_go(tmp_path):
    album = Album(tmp_path)
    for _ in range(2):
        album.add(same=10)
        album.like(40)
    assert (len(album.ask()["items"]), album.ask()["likes"]) == (1, 80)
    album.like(40)
    assert album.ask()["likes"] == 99


def test_a_version_with_other_weights_derives_again_beside_the_old_one(tmp_path, monkeypatch):
    old, new = Album(tmp_path), Album(tmp_path, scale=2)
    old.add(a=30)
    with monkeypatch.context() as patch:
        patch.setattr(stocked, "DERIVING_S", -1)
        with pytest.raises(NotReady, match="yet to read 1 entries"):
            new.ask()
    new.add(b=40)
    assert (old.gaps(), new.gaps()) == ({"a": 20, "b": 30}, {"a": 40, "b": 60})


def test_the_same_weights_installed_again_derive_nothing_again(tmp_path, monkeypatch):
    Album(tmp_path).add(a=30)
    again = load_model(write_album(tmp_path / "again", memory_mb=301))
    Stocked(again, tmp_path / "shelf")
    monkeypatch.setattr(stocked, "DERIVING_S", -1)
    assert again.predict([{"file": grey(10)}])[0]["items"] == [{"text": "a", "score": -20}]


def test_a_copy_for_a_job_has_only_the_files_that_its_model_needs(tmp_path):
    album = Album(tmp_path)
    album.add(a=30)
    Album(tmp_path, scale=2).add(b=40)
    with opened(tmp_path / "shelf") as store:
        store.copy_to(tmp_path / "copy", maker_of(album.model.manifest.files))
    copied = (tmp_path / "copy/shelf.db").read_bytes()
    assert (grey(30) in copied, grey(40) in copied) == (False, True)
    assert Album(tmp_path, shelf="copy").gaps() == {"a": 20, "b": 30}
