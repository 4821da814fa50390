import pytest

from noria_components.kinds.timm_names import timm_names
from noria_components.kinds.traits import require_options, traits_of
from noria_components.training.options import Options
from noria_core.errors import Refusal
from noria_core.extensions import extension_names


def test_every_option_belongs_to_a_kind_and_every_kinds_option_exists():
    taken = {name for kind in extension_names("kinds") for name in traits_of(kind).options}
    assert taken == set(Options.model_fields)


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        (
            "table-regression",
            {"class_weights": "balanced"},
            "takes no --class-weight. Its options are --metric",
        ),
        ("table-classification", {"coverage": 0.9}, "takes no --coverage"),
        ("table-classification", {"metric": "rmse"}, "Choose from: log_loss, accuracy"),
        ("clustering", {"algorithms": ["lightgbm"]}, "Choose from: k-means, dbscan"),
        ("image-classification", {"algorithms": ["convnxt_tiny"]}, "such as convnext_tiny"),
        ("object-detection", {"algorithms": ["resnet18"]}, "Choose from: yolo"),
        ("ocr", {"metric": "accuracy"}, "Choose from: cer"),
        ("forecasting", {"timezone": "Mars/Olympus"}, "no time zone has that name"),
        ("forecasting", {"timezone": "../zone"}, "no time zone has that name"),
        ("forecasting", {"horizon": 0}, '"horizon" is wrong'),
        ("table-classification", {"threshold": float("nan")}, '"threshold" is wrong'),
        *(
            ("table-classification", {"class_weights": lines}, "such as fraud=5")
            for lines in (["fraud"], ["5"], ["a=0"], ["a=inf"], ["balanced", "a=2"], {"a": -1})
        ),
    ],
)
def test_an_option_that_does_not_fit_is_refused(kind, options, cause):
    with pytest.raises(Refusal, match=cause):
        require_options(traits_of(kind), Options.checked(options))


def test_the_networks_of_timm_are_known_without_importing_it():
    import timm

    assert timm_names() == set(timm.list_models())
    require_options(traits_of("image-classification"), Options(algorithms=["vit", "resnet18.a1_in1k"]))


def test_class_weights_are_read_from_lines_and_a_class_may_hold_an_equals_sign():
    assert Options(class_weights=["<=50K=0.5", " 007 = 2"]).class_weights == {"<=50K": 0.5, "007": 2}
    assert Options(class_weights=["balanced"]).class_weights == "balanced"
    assert Options(class_weights=[]).given() == []
