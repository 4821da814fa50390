from types import SimpleNamespace

from packaging.metadata import Metadata

from noria_pipelines.packaging.wheel import _metadata


def test_a_models_wheel_excludes_the_releases_that_its_runtime_breaks_on():
    about = Metadata.from_email(_metadata("topics", 1, SimpleNamespace(requirements=("numpy", "tokenizers"))))
    allowed = {one.name: one.specifier for one in about.requires_dist}
    assert ("1.0.1" in allowed["tokenizers"], "99" in allowed["numpy"]) == (False, True)
