"""Pages that were never read, for the logic that follows the reading, and PDFs with a text layer."""

import io

from PIL import Image

from benchmarks.capabilities.papers import laid_out, width_of
from noria_components.capabilities.ocr.finding import Search, strips_of
from noria_components.capabilities.ocr.pages import Line, Page
from noria_components.runtime.ocr.regions import Region

_LATIN = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
_CHINESE = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>"
    "/FontDescriptor<</Flags 6/Ascent 880/Descent -120/FontBBox[0 -120 1000 880]>>>>]>>"
)


def page_of(texts, image=None):
    image = image or Image.new("RGB", (1600, 1600), "white")
    boxes = [
        (one.x, one.y, one.x + one.size * width_of(one.text) / 2, one.y + 1.3 * one.size) for one in texts
    ]
    lines = [Line(one.text, 0.99, Region.upright(*box)) for one, box in zip(texts, boxes, strict=True)]
    return Page(1, image.size, image, lines)


def strips_in(written):
    return strips_of([page_of(list(laid_out(written)))])


def values_in(form, written):
    return {name: found.value for name, found in Search(form, strips_in(written)).fields().items()}


def pdf(texts, picture=None, size=(360, 240), more="", trailer=""):
    """One page, in points from its top. A picture fills its lower half. PDFium does without the index."""
    width, height = size
    shown = [
        f"BT /{'L' if one.text.isascii() else 'C'} {one.size} Tf {one.x} {height - one.y - one.size} Td "
        f"<{one.text.encode('ascii' if one.text.isascii() else 'utf-16-be').hex()}> Tj ET"
        for one in texts
    ]
    if picture:
        picture.convert("L").save(file := io.BytesIO(), "JPEG", quality=90)
        inline = f"/W {picture.width} /H {picture.height} /CS /G /BPC 8 /F [/AHx /DCT]"
        shown.append(f"q {width} 0 0 {height / 2} 0 0 cm BI {inline} ID {file.getvalue().hex()}> EI Q")
    content = "\n".join(shown)
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        f"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 {width} {height}]{more}/Contents 4 0 R"
        f"/Resources<</Font<</L{_LATIN}/C{_CHINESE}>>>>>>endobj\n"
        f"4 0 obj<</Length {len(content)}>>stream\n{content}\nendstream endobj\n"
        f"trailer<</Root 1 0 R{trailer}>>\n%%EOF"
    ).encode()
