"""Pictures come out of `halfpixel resize` as their users expect."""

import struct
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import onnx
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

import oracle
from models import declare, resize_model

RANDOM = np.random.default_rng(0)
RGBA = RANDOM.integers(0, 256, (6, 8, 4), np.uint8)
DEEP = RANDOM.integers(0, 65536, (6, 8, 4), np.uint16)
RGB = RGBA[..., :3].copy()
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SHRINK = "--sizes 4 5 --mode linear --antialias"
COPY = "--scales 1 1"


def shrunk(pixels, **options):
    return oracle.resize(pixels, sizes=[4, 5], axes=[0, 1], mode="linear", antialias=1, **options)


def opened(name):
    with Image.open(name) as image:
        image.load()
        return image


def assert_same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), np.asarray(expected), strict=True)


def save_png(name, rows, width, bits, colour_type, **chunks):
    """Any depth and colour type, from rows of packed bytes."""
    header = struct.pack(">IIBBBBB", width, len(rows), bits, colour_type, 0, 0, 0)
    samples = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    with Path(name).open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        for kind, data in {"IHDR": header, **chunks, "IDAT": samples, "IEND": b""}.items():
            PngImagePlugin.putchunk(file, kind.encode(), data)


@pytest.mark.parametrize(
    "source", ["x.png", "x.jpg", "x.JPEG", "x.jfif", "x.tiff", "x.bmp", "x.pnm"]
)
@pytest.mark.parametrize("output", ["y.png", "y.tif"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_grey_and_colour(cli, source, output, mode):
    Image.fromarray(RGB).convert(mode).save(source)
    cli.succeeds(f"resize {source} {output} {SHRINK}")
    assert opened(output).mode == mode
    assert_same(opened(output), shrunk(np.asarray(opened(source))))


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg_output_keeps_the_colour_space(cli, mode):
    source = Image.new("RGB", (8, 6), (200, 40, 90)).convert(mode)
    source.save("x.jpg", quality=100)
    cli.succeeds(f"resize x.jpg y.jpg {SHRINK}")
    assert opened("y.jpg").mode == mode
    np.testing.assert_allclose(np.asarray(opened("y.jpg"), int), np.asarray(source)[:4, :5], atol=2)


def test_content_and_not_the_extension_chooses_the_reader(cli):
    Image.fromarray(RGB).save("x.jpg", "PNG")
    cli.succeeds(f"resize x.jpg y.npy {SHRINK} --dtype float32")
    assert_same(np.load("y.npy"), shrunk(RGB, dtype=np.float32))


@pytest.mark.parametrize("pixels", [DEEP[..., 0], DEEP[..., :3]], ids=["grey", "rgb"])
def test_16_bits_survive(cli, pixels):
    save_png("x.png", [row.astype(">u2").tobytes() for row in pixels], 8, 16, 2 * (pixels.ndim - 2))
    tifffile.imwrite("x.tif", pixels, byteorder=">")
    cli.succeeds(f"resize x.png y.tif {SHRINK}")
    cli.succeeds(f"resize x.tif y.png {SHRINK}")
    assert_same(tifffile.imread("y.tif"), shrunk(pixels))
    assert_same(imagecodecs.imread("y.png"), shrunk(pixels))


def test_16_bits_are_scaled_for_jpeg(cli):
    np.save("x.npy", np.full((8, 8), 100 * 257, np.uint16))
    cli.succeeds(f"resize x.npy y.jpg {COPY}", "16-bit samples were scaled to 8 bits")
    assert_same(opened("y.jpg"), np.full((8, 8), 100, np.uint8))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("x.png", {}),
        ("x.bmp", {}),
        ("x.pbm", {}),
        ("x.tif", {}),
        ("x.tif", {"compression": "group4"}),
        ("x.tif", {"compression": "group3"}),
        ("x.tif", {"compression": "packbits"}),
    ],
)
def test_1_bit_becomes_grey(cli, name, options):
    black_and_white = RGB[..., 0] > 127
    Image.fromarray(black_and_white).save(name, **options)
    cli.succeeds(f"resize {name} y.png {SHRINK}")
    assert_same(opened("y.png"), shrunk(black_and_white * np.uint8(255)))


@pytest.mark.parametrize(
    ("row", "bits", "colour_type", "chunks", "expected"),
    [
        ([0b00_01_10_11], 2, 0, {}, [0, 85, 170, 255]),
        ([0x1F], 4, 0, {}, [17, 255]),
        ([0x1F], 4, 0, {"tRNS": b"\0\1"}, [[17, 0], [255, 255]]),
        ([1, 2, 3, 4, 5, 6], 8, 2, {"tRNS": b"\0\4\0\5\0\6"}, [[1, 2, 3, 255], [4, 5, 6, 0]]),
        ([1, 2, 3, 4], 16, 4, {}, [[0x0102, 0x0304]]),
        ([0b1_0_000000], 1, 3, {"PLTE": bytes(range(6))}, [[3, 4, 5], [0, 1, 2]]),
        ([7], 8, 0, {"iCCP": b"x\0\0" + zlib.compress(b"not a profile")}, [7]),
        ([7], 8, 0, {"zTXt": b"x\0\0" + zlib.compress(bytes(2**21))}, [7]),
    ],
)
def test_less_common_pngs(cli, row, bits, colour_type, chunks, expected):
    save_png("x.png", [row], len(expected), bits, colour_type, **chunks)
    cli.succeeds(f"resize x.png y.npy {COPY} --mode linear")
    assert np.load("y.npy").tolist() == [expected]


def test_an_interlaced_png(cli):
    # Of a 2x2 picture, Adam7 stores the top left, the top right, and then the bottom row.
    header = struct.pack(">IIBBBBB", 2, 2, 8, 0, 0, 0, 1)
    save_png("x.png", [[1], [2], [3, 4]], 2, 8, 0, IHDR=header)
    cli.succeeds(f"resize x.png y.npy {COPY}")
    assert np.load("y.npy").tolist() == [[1, 2], [3, 4]]


def test_a_decoder_keeps_its_warnings_to_itself(cli):
    save_png("x.png", [[1, 2]], 1, 8, 4, tRNS=b"\0\0", sRGB=b"\x09")
    cli.succeeds(f"resize x.png y.npy {COPY}")
    assert np.load("y.npy").tolist() == [[[1, 2]]]


@pytest.mark.parametrize("name", ["y.png", "y.tif"])
@pytest.mark.parametrize("mask", [RGB > 127, RGB[..., 0] > 127], ids=["rgb", "grey"])
def test_a_mask_is_written_in_black_and_white(cli, name, mask):
    np.save("x.npy", mask)
    cli.succeeds(f"resize x.npy {name} {COPY}")
    assert_same(opened(name), mask * np.uint8(255))


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (RGB, {"tile": (16, 16), "compression": "lzw", "predictor": True}, RGB),
        (RGB, {"bigtiff": True}, RGB),
        (RGB.transpose(2, 0, 1), {"planarconfig": "separate", "photometric": "rgb"}, RGB),
        (RGB[..., 0], {"photometric": "miniswhite"}, 255 - RGB[..., 0]),
        (RGB[..., 0] > 99, {"photometric": "miniswhite"}, (RGB[..., 0] <= 99) * np.uint8(255)),
        (RGB[..., 0] / np.float32(7), {}, RGB[..., 0] / np.float32(7)),
        (DEEP.view(np.int16), {"photometric": "minisblack", "planarconfig": "contig"}, None),
        (
            np.array([[[10, 20, 51, 51], [0, 0, 0, 0]]], np.uint8),
            {"photometric": "rgb", "extrasamples": ["assocalpha"]},
            np.array([[[50, 100, 255, 51], [0, 0, 0, 0]]], np.uint8),
        ),
    ],
)
def test_less_common_tiffs(cli, stored, options, expected):
    tifffile.imwrite("x.tif", stored, **options)
    cli.succeeds(f"resize x.tif y.tif {COPY}")
    assert_same(tifffile.imread("y.tif"), stored if expected is None else expected)


@pytest.mark.parametrize("mode", ["RGB", "YCbCr"])
def test_a_tiff_that_holds_a_jpeg(cli, mode):
    Image.new("RGB", (16, 16), (200, 40, 90)).convert(mode).save("x.tif", compression="jpeg")
    cli.succeeds("resize x.tif y.npy --sizes 1 1")
    np.testing.assert_allclose(np.load("y.npy").astype(int), [[[200, 40, 90]]], atol=3)


@pytest.mark.parametrize("name", ["x.png", "x.tif", "x.gif", "x.bmp"])
def test_a_palette_is_interpolated_as_colours(cli, name):
    source = Image.fromarray(RGB).quantize(7)
    source.save(name)
    cli.succeeds(f"resize {name} y.png {SHRINK}")
    assert_same(opened("y.png"), shrunk(np.asarray(source.convert("RGB"))))


@pytest.mark.parametrize("options", [{}, {"transparency": 1}, {"transparency": b"\x80\0"}])
def test_nearest_keeps_a_palette_and_its_indices(cli, options):
    source = Image.fromarray(RGB[..., 0] % 3)
    source.putpalette([9, 9, 9, 200, 0, 0, 9, 9, 9])  # Two labels share a colour.
    source.save("x.png", **options)
    cli.succeeds("resize x.png y.png --scales 2 1")
    assert_same(opened("y.png"), np.asarray(source).repeat(2, 0))
    assert_same(
        opened("y.png").convert("RGBA"), np.asarray(opened("x.png").convert("RGBA")).repeat(2, 0)
    )


@pytest.mark.parametrize("mode", ["linear", "cubic"])
@pytest.mark.parametrize("kind", ["RGBA.png", "RGBA.tif", "LA.png", "LA.tif", "P.png"])
def test_hidden_colours_do_not_bleed(cli, kind, mode):
    source = Image.new("RGBA", (4, 4), (0, 255, 0, 0))
    source.paste((200, 10, 30, 255), (1, 1, 3, 3))
    source = source.quantize(2) if kind == "P.png" else source.convert(Path(kind).stem)
    source.save(kind)
    cli.succeeds(f"resize {kind} y{Path(kind).suffix} --sizes 9 9 --mode {mode}")
    x, y = (np.asarray(each.convert("RGBA")) for each in (source, opened(f"y{Path(kind).suffix}")))
    assert_same(y[..., 3], oracle.resize(x[..., 3], sizes=[9, 9], mode=mode))
    assert (y[y[..., 3] > 0, :3] == x[1, 1, :3]).all()


@pytest.mark.parametrize("pixels", [RGBA, DEEP], ids=["8 bits", "16 bits"])
def test_colours_are_weighted_by_alpha(cli, pixels):
    imagecodecs.imwrite("x.png", pixels)
    cli.succeeds(f"resize x.png y.png {SHRINK}")
    alpha = pixels[..., 3:].astype(float)
    colours = shrunk(pixels[..., :3] * alpha) / shrunk(alpha)
    y = imagecodecs.imread("y.png")
    assert_same(y[..., 3], shrunk(pixels[..., 3]))
    np.testing.assert_allclose(y[..., :3], colours, rtol=0, atol=0.5)


def test_a_tensor_has_no_alpha(cli):
    np.save("x.npy", RGBA)
    cli.succeeds(f"resize x.npy y.npy {SHRINK} --axes 0 1")
    assert_same(np.load("y.npy"), shrunk(RGBA))


def test_transparency_is_laid_over_white_for_jpeg(cli):
    Image.new("LA", (8, 8), (0, 51)).save("x.png")
    cli.succeeds(f"resize x.png y.jpg {COPY}", "transparent pixels were laid over white")
    assert_same(opened("y.jpg"), np.full((8, 8), 204, np.uint8))


@pytest.mark.parametrize("name", ["x.jpg", "x.tif"])
def test_cmyk(cli, name):
    Image.frombytes("CMYK", (8, 6), RGBA.tobytes()).save(name)
    cli.succeeds(f"resize {name} y.tif {SHRINK}")
    assert opened("y.tif").mode == "CMYK"
    assert_same(opened("y.tif"), shrunk(np.asarray(opened(name))))
    cli.succeeds(f"resize {name} y.png {SHRINK}", "CMYK was converted to RGB")
    assert_same(opened("y.png"), opened("y.tif").convert("RGB"))


def grey_ink_profile():
    """A CMYK profile in which cyan prints the middle grey, L* = 50, and all other inks black."""
    identity = struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).flat)
    lab_corners = b"".join(bytes([light, 128, 128]) for light in [255, *[0] * 7, 128, *[0] * 7])
    curve = bytes(range(256))
    table = b"mft1\0\0\0\0\4\3\2\0" + identity + curve * 4 + lab_corners + curve * 3
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


def test_cmyk_becomes_rgb_through_its_profile(cli):
    Image.new("CMYK", (1, 1), (255, 0, 0, 0)).save("x.tif", icc_profile=grey_ink_profile())
    cli.succeeds(f"resize x.tif y.png {COPY}", "CMYK was converted to RGB")
    assert opened("y.png").getpixel((0, 0)) == pytest.approx((119, 119, 119), abs=1)
    assert "icc_profile" not in opened("y.png").info


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize(
    ("name", "mode"), [("x.jpg", "RGB"), ("x.webp", "RGB"), ("x.png", "P"), ("x.tif", "L")]
)
def test_exif_orientation_is_applied(cli, name, mode, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    source = Image.fromarray(RGB).convert(mode)
    source.save(name, exif=exif)
    if name in ("x.jpg", "x.webp"):
        source = opened(name).copy()
    source.getexif().update(exif)
    cli.succeeds(f"resize {name} y.png --scales 2 1")
    assert_same(opened("y.png"), np.asarray(ImageOps.exif_transpose(source)).repeat(2, 0))
    assert ExifTags.Base.Orientation not in opened("y.png").getexif()


@pytest.mark.parametrize("name", ["x.jpg", "x.png"])
def test_damaged_exif_does_not_stop_a_photograph(cli, name):
    Image.fromarray(RGB).save(name, exif=b"Exif\0\0not EXIF", dpi=(72, 72))
    note = "the EXIF data is damaged, so no rotation was applied"
    cli.succeeds(f"resize {name} y.png {COPY}", note)
    assert_same(opened("y.png"), opened(name))


@pytest.mark.parametrize("output", ["y.png", "y.jpg", "y.tif"])
@pytest.mark.parametrize("source", ["RGB.png", "P.png", "RGB.jpg", "RGB.tif", "RGB.webp"])
def test_the_icc_profile_is_kept(cli, source, output):
    Image.fromarray(RGB).convert(Path(source).stem).save(source, icc_profile=PROFILE)
    cli.succeeds(f"resize {source} {output} --sizes 3 3")
    assert opened(output).info["icc_profile"] == PROFILE


def test_a_png_keeps_its_gamma(cli):
    save_png("x.png", [[7]], 1, 8, 0, tEXt=b"Title\0x", gAMA=struct.pack(">I", 100000))
    cli.succeeds("resize x.png y.png --sizes 3 3")
    assert opened("y.png").info == {"gamma": 1.0}


@pytest.mark.parametrize(
    ("name", "reason"),
    [("x.png", "2 frames"), ("x.gif", "2 frames"), ("x.webp", "2 frames"), ("x.tif", "2 pages")],
)
def test_further_frames_are_not_dropped_in_silence(cli, name, reason):
    Image.fromarray(RGB).save(name, save_all=True, append_images=[Image.fromarray(~RGB)])
    cli.fails(f"resize {name} y.png {COPY}", reason)


def test_a_jpeg_with_a_preview(cli):
    Image.fromarray(RGB).save("x.jpg", "MPO", save_all=True, append_images=[Image.new("L", (2, 2))])
    note = "x.jpg holds further pictures; only the main one was read"
    cli.succeeds(f"resize x.jpg y.png {COPY}", note)
    assert_same(opened("y.png"), opened("x.jpg"))


def test_a_fourth_sample_with_no_tag_is_alpha(cli):
    pixels = np.dstack([RGB, RGB[..., 0]])
    tifffile.imwrite("x.tif", pixels, photometric="rgb", extrasamples=["unassalpha"])
    with tifffile.TiffFile("x.tif") as tiff:
        entry = tiff.pages.first.tags["ExtraSamples"].offset
    with Path("x.tif").open("r+b") as file:
        file.seek(entry)
        file.write(struct.pack("=H", 65000))
    cli.succeeds("resize x.tif y.png --scales 1 1")
    assert_same(np.asarray(opened("y.png")), pixels)


LABELS = RGB[..., 0] % 3
PALETTE = [9, 9, 9, 200, 0, 0, 9, 9, 9]  # Two labels share a colour.


def save_labels(name, labels=LABELS, palette=PALETTE, **options):
    image = Image.fromarray(labels)
    image.putpalette(palette)
    image.save(name, optimize=False, **options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((f"x.{each}", {}) for each in ("png", "gif", "bmp", "tif")),
        ("x.png", {"transparency": 1}),
        ("x.gif", {"transparency": 1}),
    ],
)
def test_nearest_gives_a_tensor_the_indices_of_a_palette(cli, name, options):
    save_labels(name, **options)
    cli.succeeds(f"resize {name} y.npy --scales 2 1")
    assert_same(np.load("y.npy"), LABELS.repeat(2, 0))
    cli.succeeds(f"resize {name} y.npy --scales 1 2 1 --dtype int64")
    assert_same(np.load("y.npy"), LABELS.repeat(2, 1).astype(np.int64))
    cli.succeeds(f"resize {name} y.png --scales 2 1")
    assert_same(opened("y.png"), LABELS.repeat(2, 0))
    colours = np.asarray(opened(name).convert("RGBA")).repeat(2, 0)
    assert_same(opened("y.png").convert("RGBA"), colours)


@pytest.mark.parametrize("name", ["x.png", "x.gif", "x.bmp", "x.tif"])
def test_a_black_and_white_palette_has_indices_too(cli, name):
    save_labels(name, LABELS % 2, [0, 0, 0, 255, 255, 255])
    cli.succeeds(f"resize {name} y.npy {COPY}")
    assert_same(np.load("y.npy"), LABELS % 2)


def test_a_tiff_keeps_a_palette(cli):
    save_labels("x.png")
    cli.succeeds("resize x.png y.tif --scales 2 1")
    assert_same(opened("y.tif"), LABELS.repeat(2, 0))
    assert opened("y.tif").getpalette()[:9] == PALETTE


def test_the_label_outside_a_crop_needs_no_colour(cli):
    save_labels("x.png")
    crop = "--coordinate-transformation-mode tf_crop_and_resize --roi 2 0 3 1"
    cli.succeeds(f"resize x.png y.npy --sizes 2 2 {crop} --extrapolation-value 255")
    assert np.load("y.npy").tolist() == [[255, 255], [255, 255]]


@pytest.mark.parametrize("shape", [[6, 8], ["h", "w"], [6, 8, 3], ["h", "w", "c"]])
def test_a_model_takes_a_palettes_indices_or_colours_by_its_shape(cli, shape):
    save_labels("x.png")
    scales = [2, 1, 1][: len(shape)]
    onnx.save(resize_model(inputs=[declare("X", np.uint8, shape)], scales=scales), "m.onnx")
    cli.succeeds("run m.onnx x.png -o y.npy")
    x = LABELS if len(shape) == 2 else np.asarray(opened("x.png").convert("RGB"))
    assert_same(np.load("y.npy"), x.repeat(2, 0))
    save_labels("y.png", LABELS.repeat(2, 0))
    assert cli.judges("explain m.onnx -i x.png -o y.png", 0).startswith("exact")


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int16])
def test_white_is_zero_without_a_white_stays_as_stored(cli, dtype):
    stored = np.array([[0, 100, 1000]], dtype)
    tifffile.imwrite("x.tif", stored, photometric="miniswhite")
    cli.succeeds(f"resize x.tif y.npy {COPY}")
    assert_same(np.load("y.npy"), stored)
    cli.succeeds(f"resize x.tif y.tif {COPY}")
    with tifffile.TiffFile("y.tif") as tiff:
        assert tiff.pages.first.photometric == tifffile.PHOTOMETRIC.MINISWHITE
        assert_same(tiff.asarray(), stored)


@pytest.mark.parametrize("name", ["x.tif", "x.pgm"])
@pytest.mark.parametrize("bits", [10, 12, 14])
def test_a_sensors_samples_keep_their_values_in_a_tensor(cli, name, bits):
    white = 2**bits - 1
    stored = np.array([[0, 1, 100, white]], np.uint16)
    tifffile.imwrite("x.tif", stored, bitspersample=bits)
    Path("x.pgm").write_bytes(b"P5 4 1 %d\n" % white + stored.astype(">u2").tobytes())
    cli.succeeds(f"resize {name} y.npy {COPY}")
    assert_same(np.load("y.npy"), stored)
    cli.succeeds(f"resize {name} y.tif {COPY} --dtype uint16")
    assert_same(tifffile.imread("y.tif"), stored)
    note = f"samples of 0 to {white} were scaled to all of uint16; --dtype keeps their values"
    cli.succeeds(f"resize {name} y.png {COPY}", note)
    assert_same(imagecodecs.imread("y.png"), np.rint(stored * (65535 / white)).astype(np.uint16))


def test_a_tiffs_mask_and_thumbnail_are_not_pages(cli):
    with tifffile.TiffWriter("x.tif") as tiff:
        tiff.write(RGB[::2, ::2], subfiletype=tifffile.FILETYPE.REDUCEDIMAGE)
        tiff.write(RGB)
        tiff.write(LABELS > 0, subfiletype=tifffile.FILETYPE.MASK, photometric="mask")
    note = "x.tif has a transparency mask, which was not applied"
    cli.succeeds(f"resize x.tif y.npy {COPY}", note)
    assert_same(np.load("y.npy"), RGB)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            b"P6\n# made by hand\n8 6\n65535\n" + DEEP[..., :3].astype(">u2").tobytes(),
            DEEP[..., :3],
        ),
        (b"P3 1 1 1023\n1 2 # green\n1000\n", np.uint16([[[1, 2, 1000]]])),
        (b"P2 3 1 20\n0 7 20", np.uint8([[0, 7, 20]])),
        (b"P1 2 1\n1 0", np.uint8([[0, 255]])),
    ],
    ids=["P6", "P3", "P2", "P1"],
)
def test_netpbm_samples_are_read_as_stored(cli, content, expected):
    Path("x.pnm").write_bytes(content)
    cli.succeeds(f"resize x.pnm y.npy {COPY}")
    assert_same(np.load("y.npy"), expected)


@pytest.mark.parametrize("pixels", [RGB, RGBA], ids=["rgb", "rgba"])
def test_webp(cli, pixels):
    Image.fromarray(pixels).save("x.webp", lossless=True, exact=True)
    cli.succeeds(f"resize x.webp y.png {COPY}")
    assert_same(opened("y.png"), pixels)


@pytest.mark.parametrize(
    ("words", "resample"), [("", None), ("--mode nearest", Image.Resampling.NEAREST)]
)
@pytest.mark.parametrize(
    "name",
    ["RGBA.png", "LA.png", "CMYK.tif", "P.png", "P.gif", "1.png", "1.tif", "1.bmp", "1.pbm"],
)
def test_like_pillow_is_pillows_own_result(cli, name, words, resample):
    Image.fromarray(RGBA).convert(Path(name).stem).save(name)
    cli.succeeds(f"resize {name} y.npy --sizes 4 13 --like pillow {words}")
    expected = opened(name).resize((13, 4), resample)
    assert_same(np.load("y.npy"), expected.convert("L") if expected.mode == "1" else expected)


def test_like_pillow_honours_a_mode_that_blends_a_palette(cli):
    save_labels("x.png")
    cli.succeeds("resize x.png y.png --sizes 4 13 --like pillow --mode linear")
    expected = opened("x.png").convert("RGB").resize((13, 4), Image.Resampling.BILINEAR)
    assert_same(opened("y.png"), expected)
