import pytest
import torch
from safetensors.torch import save_file

from noria_components.neural.weights import Weights, find_weights, is_timm_name
from noria_core.errors import Refusal

NAME = "test_resnet.r160_in1k"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("NORIA_ENCODERS", str(tmp_path))
    (tmp_path / "timm" / NAME).mkdir(parents=True)
    return tmp_path / "timm" / NAME / "model.safetensors"


def test_weights_come_from_the_users_folder(file):
    published = Weights(NAME).build()
    save_file(published.state_dict(), file)
    weights = find_weights("test_resnet")
    assert torch.equal(weights.build(features_only=True).conv1[0].weight, published.conv1[0].weight)
    assert (weights.warning, [one.name for one in weights.credit]) == (None, [f"timm/{NAME}"])


def test_missing_weights_are_random_and_the_warning_says_how_to_get_them(file):
    weights = find_weights(NAME)
    assert (weights.pretrained, weights.credit) == (False, ())
    assert "starts from random weights" in weights.warning
    assert f"hf download timm/{NAME} model.safetensors" in weights.warning
    assert weights.build(num_classes=3)(torch.zeros(2, 3, 32, 32)).shape == (2, 3)


def test_a_damaged_file_and_one_of_another_network_are_refused(file):
    file.write_bytes(b"<html>")
    with pytest.raises(Refusal, match="cannot be read"):
        find_weights(NAME).build()
    save_file({"other.weight": torch.zeros(1)}, file)
    for arguments in ({}, {"num_classes": 0}, {"features_only": True}):
        with pytest.raises(Refusal, match="does not hold weights of"):
            find_weights(NAME).build(**arguments)


@pytest.mark.parametrize(
    "name",
    [
        "hf-hub:someone/net",
        "local-dir:/tmp",
        "../resnet18",
        "resnet18./x",
        "resnet18.*",
        "resnet18.no",
        "",
        "no",
    ],
)
def test_a_name_is_never_a_path_or_a_repository(file, name):
    assert not is_timm_name(name)
    for use in (find_weights, lambda name: Weights(name).build()):
        with pytest.raises(Refusal, match="timm has no network"):
            use(name)
