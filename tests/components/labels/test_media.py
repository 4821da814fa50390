import shutil
import subprocess
import sys

import pytest
from PIL import Image

from noria_components.labels.media import holds_media, inspected, mime_type, shown
from noria_components.runtime.images import open_image
from tests.components.labels.formats.samples import PNG, encoded


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a.JPG"], True),
        (["a.wav", "labels.csv"], True),
        (["a.png", "a.xml", "a.txt"], True),
        (["sales.csv", "chart.png"], False),
        (["1.jpg", "1.csv", "2.jpg", "gt_2.csv"], True),
        (["sales.csv", "sales.png"], False),
        (["._a.png"], False),
    ],
)
def test_media_is_told_from_tables_by_names(tmp_path, packing, names, expected):
    (folder := tmp_path / "set").mkdir()
    for name in names:
        (folder / name).touch()
    path = tmp_path / shutil.make_archive(str(folder), packing, folder) if packing else folder
    assert holds_media(path) is expected


def test_unreadable_paths_hold_no_media(tmp_path):
    (tmp_path / "a.zip").write_bytes(b"x")
    assert not holds_media(tmp_path / "a.zip")
    assert not holds_media(tmp_path / "gone.png")


def test_importing_it_stays_light():
    code = "import sys, noria_components.labels.media; sys.exit(bool({'numpy', 'pandas'} & {*sys.modules}))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_plain_image_is_shown_as_it_is_under_its_real_type(tmp_path):
    (path := tmp_path / "blob").write_bytes(PNG)
    assert shown(inspected("a.JPG", path), tmp_path / "cache") == (path, "image/png")
    assert (mime_type("a.JPG"), mime_type("a.html")) == ("image/jpeg", "application/octet-stream")


@pytest.mark.parametrize(
    ("content", "size", "colour"),
    [
        (encoded(Image.new("RGB", (8, 4), "white"), "JPEG", orientation=6), (4, 8), (255, 255, 255)),
        (encoded(Image.new("RGB", (8, 4), "red"), "TIFF", orientation=6), (4, 8), (255, 0, 0)),
        (encoded(Image.new("CMYK", (8, 4)), "JPEG"), (8, 4), (255, 255, 255)),
        (encoded(Image.new("RGBA", (8, 4))), (8, 4), (255, 255, 255)),
        (encoded(Image.new("I;16", (8, 4), 0x8000)), (8, 4), (128, 128, 128)),
        (encoded(Image.new("F", (8, 4), 0.2), "TIFF"), (8, 4), (51, 51, 51)),
    ],
    ids=["turned", "tiff", "cmyk", "transparent", "16-bit", "float"],
)
def test_other_images_are_rendered_once_upright_and_in_rgb(tmp_path, content, size, colour):
    (path := tmp_path / "blob").write_bytes(content)
    media, cache = inspected("a.png", path), tmp_path / "cache"
    rendition, mime = shown(media, cache)
    with Image.open(rendition) as image:
        assert (image.size, image.getpixel((0, 0)), image.get_format_mimetype()) == (size, colour, mime)
        assert not image.getexif()
    written = rendition.stat().st_ino
    assert shown(media, cache)[0].stat().st_ino == written
    assert (media.size, list(cache.iterdir())) == (size, [rendition])


def test_too_many_pixels_are_refused():
    with pytest.raises(ValueError, match="pixels"):
        open_image(encoded(Image.new("1", (8000, 8000))))
