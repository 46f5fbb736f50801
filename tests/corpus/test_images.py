import numpy as np
import pytest
from PIL import Image, ImageOps

from hmmrec import LineError
from hmmrec.corpus.images import load_grey
from hmmrec.corpus.rendered import default_font, render_line
from hmmrec.features.ink import ink_of

LINE = render_line("سلام عليكم 123", "rtl", default_font()).point(lambda grey: 255 * (grey > 127))


def with_alpha(mode):
    image = Image.new(mode, LINE.size)
    image.putalpha(ImageOps.invert(LINE))
    return image


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return LINE.transpose(Image.Transpose.ROTATE_90), {"exif": exif}


FORMS = {
    "1-bit.tif": (LINE.convert("1"), {"compression": "group4"}),
    "16-bit.png": (Image.fromarray(np.asarray(LINE).astype("u2") * 200 + 3000), {}),
    "12-bit.tif": (Image.fromarray(np.asarray(LINE).astype("u2") * 16), {}),
    "float.tif": (Image.fromarray(np.asarray(LINE, "f4") / 255), {}),
    "palette.gif": (LINE.convert("RGB").quantize(4), {}),
    "rgba.png": (with_alpha("RGBA"), {}),
    "la.png": (with_alpha("LA"), {}),
    "cmyk.tif": (LINE.convert("CMYK"), {}),
    "exif.png": turned(),
    "negative.png": (ImageOps.invert(LINE), {}),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_an_image_has_the_same_ink(name, tmp_path):
    image, options = FORMS[name]
    image.save(tmp_path / name, **options)
    np.testing.assert_allclose(ink_of(load_grey(tmp_path / name).pixels), np.asarray(LINE) == 0, atol=0.02)


@pytest.mark.parametrize(
    "source", [LINE, np.asarray(LINE), np.asarray(LINE) > 0, np.asarray(LINE.convert("RGB")) / 255]
)
def test_images_in_memory(source):
    np.testing.assert_allclose(ink_of(load_grey(source).pixels), np.asarray(LINE) == 0, atol=0.02)


def test_a_large_image_is_reduced():
    grey = load_grey(LINE.resize((LINE.width * 10, 800)))
    assert (grey.factor, grey.height, len(grey.pixels)) == (6, 800, 134)


def test_bad_images_say_why(tmp_path):
    LINE.save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:200])
    (tmp_path / "text.png").write_text("hello")
    LINE.save(tmp_path / "script.png", "EPS")
    Image.new("L", (300, 1)).save(tmp_path / "sliver.png")
    reasons = {
        "cut": "truncated",
        "text": "not an image",
        "script": "EPS",
        "sliver": "300 x 1",
        "absent": "No such file",
    }
    for name, reason in reasons.items():
        with pytest.raises(LineError, match=reason):
            load_grey(tmp_path / f"{name}.png")
