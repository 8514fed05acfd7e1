"""Photos come out as a viewer shows them."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms
from support import on_disk

from scanedu.widgets.photos import PhotoPicker, load_photo
from scanedu.widgets.pictures import show_pictures


def saved(image, kind="png", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def test_a_jpeg_is_turned_upright_whatever_its_name(tmp_path):
    sideways, exif = Image.new("RGB", (32, 16)), Image.Exif()
    sideways.paste("white", (0, 0, 16, 16))
    exif[0x0112] = 6  # a quarter turn clockwise, which brings the left to the top
    sideways.save(path := tmp_path / on_disk("mon été à Zürich.JPG"), exif=exif)
    photo = load_photo(str(path))
    assert photo.shape == (32, 16, 3)
    assert photo[4].min() > 250 and photo[-4].max() < 5


def palette():
    image = Image.fromarray(np.uint8([[0, 1]])).convert("P")
    image.putpalette([200, 10, 20, 0, 0, 90])
    return image


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (
            saved(Image.fromarray(np.uint8([[[200, 0, 0, 255], [0, 0, 0, 0], [0, 0, 0, 51]]]))),
            [[[200, 0, 0], [255] * 3, [204] * 3]],
        ),
        (saved(Image.fromarray(np.uint8([[[10, 255], [10, 0]]]))), [[10, 255]]),
        (saved(palette()), [[[200, 10, 20], [0, 0, 90]]]),
        (saved(palette(), transparency=1), [[[200, 10, 20], [255] * 3]]),
        (saved(Image.fromarray(np.uint16([[0, 300, 65535]]))), [[0, 300, 65535]]),
        (saved(Image.fromarray(np.uint16([[7, 300]])), transparency=7), [[65535, 300]]),
        (saved(Image.fromarray(np.array([[True, False]]))), [[255, 0]]),
        (saved(Image.new("CMYK", (1, 1), (255, 0, 0, 0)), "tiff"), [[[0, 255, 255]]]),
        (
            saved(palette(), icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()),
            [[[200, 10, 20], [0, 0, 90]]],
        ),
        (saved(palette(), icc_profile=b"not a profile"), [[[200, 10, 20], [0, 0, 90]]]),
    ],
    ids=[
        "alpha",
        "grey alpha",
        "palette",
        "clear palette",
        "16",
        "clear 16",
        "1 bit",
        "cmyk",
        "profile",
        "bad profile",
    ],
)
def test_modes(data, expected):
    assert load_photo(data).tolist() == expected


@pytest.mark.parametrize("white", [1, 255, 65535, 1e6])
def test_floats_on_any_usual_scale(white):
    pixels = np.float32([[0, 0.2, 1, np.nan, np.inf]]) * np.float32(white)
    assert load_photo(saved(Image.fromarray(pixels), "tiff")).tolist() == [[0, 51, 255, 0, 255]]


def claiming(side):
    """A PNG whose header says that it is huge, with no pixels to decode."""
    small, header = saved(Image.new("L", (1, 1))), b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "not a picture"),
        (b"name,age\n", "not a picture"),
        (saved(Image.effect_noise((64, 64), 50))[:900], "damaged"),
        (claiming(10_001), "100 megapixels"),
        (claiming(50_000), "100 megapixels"),
        ("no such photo.jpg", "no file"),
        (".", "no file"),
    ],
    ids=range(7),
)
def test_refusals(source, message):
    with pytest.raises(ValueError, match=message):
        load_photo(source)


def test_uploads_in_both_versions_of_ipywidgets():
    shapes, data = [], saved(palette())
    picker = PhotoPicker(lambda photo: shapes.append(photo.shape))
    picker._uploaded({"new": {"a.png": {"content": data}}})
    picker._uploaded({"new": ({"name": "a.png", "content": memoryview(data)},)})
    picker._uploaded({"new": ({"name": "notes.txt", "content": b"words"},)})
    assert shapes == [(1, 2, 3)] * 2
    assert "notes.txt is not a picture" in str(picker.picture)


def test_titles_stay_text():
    assert "<b>" not in show_pictures({"<b>": np.zeros((2, 2))})._repr_html_()
