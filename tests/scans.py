"""Pages with one line of print, as a phone stores them: on their side."""

from PIL import ExifTags, Image, ImageDraw, ImageFont

LINE = "TOTAL 12.50"
_SIZE, _AT, _FONT = (320, 400), (40, 60), ImageFont.load_default(32)
_left, _top, _right, _bottom = ImageDraw.Draw(Image.new("L", _SIZE)).textbbox(_AT, LINE, _FONT)
PLACE = (_left / _SIZE[0], _top / _SIZE[1], _right / _SIZE[0], _bottom / _SIZE[1])


def photographed_pages(folder, count):
    folder.mkdir()
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    for number in range(count):
        page = Image.new("RGB", _SIZE, (255, 255, 255 - 8 * number))
        ImageDraw.Draw(page).text(_AT, LINE, "black", _FONT)
        page.rotate(90, expand=True).save(folder / f"{number}.jpg", exif=exif)
    return folder
